// Draws a scene.
import type { Instance } from "../api/timeline";
import type { Wait } from "../api/wait";
import type { Surface } from "../canvas/Canvas";
import { arrowHead, fillBox, labelBox, outlineBox, type Box } from "../canvas/shapes";
import { drawLanes } from "./lanes";
import { STATES_PX, type TrackRow } from "./layout";
import { coresOf, drawCounter, drawCpu } from "./plots";
import { ticksOf } from "./ruler";
import { boxOfPlace, contentOf, marksOf, spanBox, xOf, type Mark, type Scene } from "./scene";
import { drawStates, stripBox } from "./states";

/** To copy a picture is several times quicker than to fill its path, and there can be thousands. */
function markerPicture({ palette }: Surface, { width, height }: Box): OffscreenCanvas {
  const scale = Math.ceil(devicePixelRatio);
  const picture = new OffscreenCanvas(width * scale, height * scale);
  const context = picture.getContext("2d");
  if (!context) return picture;
  context.scale(scale, scale);
  context.moveTo(1.5, 1);
  context.lineTo(width - 1.5, 1);
  context.lineTo(width / 2, height - 1);
  context.fillStyle = palette.muted;
  context.fill();
  return picture;
}

/** The name of each follows it, as far as the next. */
function drawMarkers(surface: Surface, markers: readonly Mark[]): void {
  const { context, palette, width } = surface;
  let picture: ImageBitmap | undefined;
  markers.forEach(({ box, name }, index) => {
    const x = box.x + box.width - 3;
    labelBox(
      surface,
      { ...box, x, width: (markers[index + 1]?.box.x ?? width) - x },
      name,
      palette.muted,
    );
    picture ??= markerPicture(surface, box).transferToImageBitmap();
    context.drawImage(picture, Math.round(box.x), box.y, box.width, box.height);
  });
  picture?.close();
}

function drawTrack(surface: Surface, scene: Scene, row: TrackRow): void {
  const { width, palette } = surface;
  const top = row.top - scene.scrollPx;
  fillBox(surface, { x: 0, y: top + row.height - 1, width, height: 1 }, palette.faintLine);
  const content = contentOf(scene, row);
  if (!scene.data || !content) return;
  const [x, right] = [xOf(scene, scene.data.from_s), xOf(scene, scene.data.to_s)];
  const y = row.plotTop - scene.scrollPx;
  const plot = { x, y, width: right - x, height: row.plotHeight };
  if (content.cpu && plot.height > 0) drawCpu(surface, content.cpu, plot, coresOf(content.cpu));
  const strip = { ...plot, y: row.markersTop - STATES_PX - scene.scrollPx, height: STATES_PX };
  if (content.states) drawStates(surface, content.states, strip);
  if (content.counter) drawCounter(surface, content.counter, plot, row.track);
  drawMarkers(surface, marksOf(scene, row, 0));
}

function drawArrow(surface: Surface, from: Box, to: Box, isDashed: boolean): void {
  const { context, palette } = surface;
  const tip = { x: to.x, y: to.y + to.height / 2 };
  const tail = {
    x: Math.min(from.x + from.width, Math.max(from.x, tip.x - 12)),
    y: from.y + from.height / 2,
  };
  const bend = Math.max(24, Math.abs(tip.x - tail.x) / 2);
  const curve = new Path2D();
  curve.moveTo(tail.x, tail.y);
  curve.bezierCurveTo(
    tail.x + (tip.x > tail.x + 12 ? bend : 0),
    tail.y,
    tip.x - bend,
    tip.y,
    tip.x - 4,
    tip.y,
  );
  context.lineWidth = 3.5;
  context.strokeStyle = palette.surface;
  context.stroke(curve);
  context.lineWidth = 1.5;
  context.strokeStyle = context.fillStyle = palette.text;
  context.setLineDash(isDashed ? [4, 3] : []);
  context.stroke(curve);
  context.setLineDash([]);
  arrowHead(surface, tip, 1, 7);
}

/** A relation's arrow runs from the earlier task to the later, and a dashed one from the parent. */
function drawSelection(surface: Surface, scene: Scene, { instance, parent, relations }: Instance) {
  const own = boxOfPlace(scene, instance);
  if (!own) return;
  const isNested = parent?.track === instance.track && (parent.lane ?? 0) < (instance.lane ?? 0);
  const others = [...(parent ? [parent] : []), ...relations.map(({ other }) => other)];
  for (const other of others) {
    const box = boxOfPlace(scene, other);
    if (!box) continue;
    outlineBox(surface, box, surface.palette.text);
    if (other.id === parent?.id && isNested) continue;
    const isEarlier = (other.start_s ?? 0) <= (instance.start_s ?? 0);
    drawArrow(surface, isEarlier ? box : own, isEarlier ? own : box, other.id === parent?.id);
  }
  outlineBox(surface, own, surface.palette.text, 2);
}

/** The arrow leads from the holder to the end of the wait, where it let go. */
function drawWait(surface: Surface, scene: Scene, wait: Wait): void {
  const own = stripBox(scene, wait.track, wait);
  const holder = stripBox(scene, wait.holder?.track ?? null, wait);
  if (own) outlineBox(surface, own, surface.palette.text, 2);
  if (holder) outlineBox(surface, holder, surface.palette.text);
  if (own && holder) drawArrow(surface, holder, { ...own, x: own.x + own.width }, false);
}

function shade(surface: Surface, box: Box, colour: string, alpha: number): void {
  surface.context.globalAlpha = alpha;
  fillBox(surface, box, colour);
  surface.context.globalAlpha = 1;
}

/** Pauses, the time that the filters leave out, and the dragged range. */
export function drawSpans(surface: Surface, scene: Scene, labelsPauses: boolean): void {
  const { palette, height } = surface;
  const { view, kept, range } = scene;
  const band = (fromS: number, toS: number) =>
    toS > Math.max(fromS, view.fromS) ? [spanBox(scene, fromS, toS - fromS, 0, height)] : [];
  for (const box of scene.pauses.flatMap((one) =>
    band(one.start_s, one.start_s + one.duration_s),
  )) {
    shade(surface, box, palette.muted, 0.18);
    if (labelsPauses) labelBox(surface, { ...box, height: 22 }, "Paused", palette.muted);
  }
  for (const box of [...band(view.fromS, kept.fromS), ...band(kept.toS, view.toS)])
    shade(surface, box, palette.surface, 0.66);
  for (const box of range ? band(range.fromS, range.toS) : []) {
    shade(surface, box, palette.accent, 0.16);
    for (const x of [box.x, box.x + box.width])
      fillBox(surface, { ...box, x: Math.round(x), width: 1 }, palette.accent);
  }
}

export function drawScene(surface: Surface, scene: Scene): void {
  const { height, palette } = surface;
  for (const { x } of ticksOf(scene))
    fillBox(surface, { x, y: 0, width: 1, height }, palette.faintLine);
  const rows = scene.rows.filter(
    (row) => row.top < scene.scrollPx + height && row.top + row.height > scene.scrollPx,
  );
  for (const row of rows) drawTrack(surface, scene, row);
  drawLanes(surface, scene, rows);
  drawSpans(surface, scene, true);

  if (scene.selected) drawSelection(surface, scene, scene.selected);
  if (scene.wait) drawWait(surface, scene, scene.wait);
}
