// Draws the tasks and frames of a track. Filling thousands of slivers one by one is slow, so each
// lane is painted as one row of pixels, which is then stretched to the lane's height.
import { eachItem, type Item } from "../api/timeline";
import type { Surface } from "../canvas/Canvas";
import { colourOf } from "../canvas/palette";
import { labelBox, LEAST_LABEL_PX, nameBox, type Box } from "../canvas/shapes";
import { formatDuration } from "../common/format";
import { LANE_PX, type TrackRow } from "./layout";
import { contentOf, isInView, nameOf, spanBox, type Scene } from "./scene";

const GAPPED_PX = 3;
const LEAST_FRAME_LABEL_PX = 56;

interface Lane {
  row: TrackRow;
  items: string;
  y: number;
}

interface Label {
  row: TrackRow;
  item: Item;
  box: Box;
}

function lanesInView(scene: Scene, rows: readonly TrackRow[], height: number): Lane[] {
  return rows
    .flatMap((row) =>
      (contentOf(scene, row)?.lanes ?? [])
        .slice(0, row.laneCount)
        .map((items, lane) => ({ row, items, y: row.lanesTop + lane * LANE_PX - scene.scrollPx })),
    )
    .filter(({ y }) => y > -LANE_PX && y < height);
}

/** Gives each item's colour as 0xBBGGRR, which is the order of a pixel's bytes. */
function colourPicker({ palette }: Surface, scene: Scene) {
  const valueOf = (colour: string) =>
    parseInt(colour.slice(5, 7) + colour.slice(3, 5) + colour.slice(1, 3), 16);
  const [slow, usual] = [valueOf(palette.slow), valueOf(palette.neutral)];
  const known: number[] = [];
  return (row: TrackRow, item: Item): number => {
    if (row.track.kind === "frames") return item.isSlow ? slow : usual;
    return (known[item.name] ??= valueOf(colourOf(nameOf(scene, row, item), palette)));
  };
}

/** One row of the image for each lane. Gives the items that have room for a label. */
function paint(surface: Surface, scene: Scene, lanes: readonly Lane[], image: ImageData): Label[] {
  const { width } = image;
  const pixels = new Int32Array(image.data.buffer);
  const colourOfItem = colourPicker(surface, scene);
  const labels: Label[] = [];
  lanes.forEach(({ row, items, y }, index) => {
    eachItem(items, (item) => {
      if (!isInView(scene, item)) return;
      const box = spanBox(scene, item.startS, item.durationS, y, LANE_PX - 1);
      if (item.count === 1 && box.width > GAPPED_PX) box.width--;
      if (item.count === 1 && box.width >= LEAST_LABEL_PX) labels.push({ row, item, box });
      const alpha = item.isSlow ? 255 : 255 * (0.35 + (0.65 * item.busyPercent) / 100);
      const pixel = (Math.round(alpha) << 24) | colourOfItem(row, item);
      const end = Math.min(width, box.x + box.width);
      for (let x = Math.max(0, box.x); x < end; x++) pixels[index * width + x] = pixel;
    });
  });
  return labels;
}

function drawLabel(surface: Surface, scene: Scene, { row, item, box }: Label): void {
  const { onFill } = surface.palette;
  if (row.track.kind !== "frames") nameBox(surface, box, nameOf(scene, row, item), onFill);
  else if (box.width >= LEAST_FRAME_LABEL_PX)
    labelBox(surface, box, `${item.isSlow ? "▲ " : ""}${formatDuration(item.durationS)}`, onFill);
}

/** To make a canvas takes as long as to paint it. */
const strips = new OffscreenCanvas(0, 0);

export function drawLanes(surface: Surface, scene: Scene, rows: readonly TrackRow[]): void {
  const { context, width } = surface;
  const lanes = lanesInView(scene, rows, surface.height);
  if (lanes.length === 0) return;
  const image = new ImageData(width, lanes.length);
  const labels = paint(surface, scene, lanes, image);
  if (strips.width < width || strips.height < lanes.length)
    [strips.width, strips.height] = [width, lanes.length];
  strips.getContext("2d")?.putImageData(image, 0, 0);
  context.imageSmoothingEnabled = false;
  lanes.forEach(({ y }, index) =>
    context.drawImage(strips, 0, index, width, 1, 0, y, width, LANE_PX - 1),
  );
  for (const label of labels) drawLabel(surface, scene, label);
}
