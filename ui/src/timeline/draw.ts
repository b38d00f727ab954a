// Draws a scene.
import type { Instance } from "../api/timeline";
import type { Surface } from "../canvas/Canvas";
import { colourOf } from "../canvas/palette";
import { arrowHead, fillBox, labelBox, outlineBox, type Box } from "../canvas/shapes";
import { formatDuration } from "../common/format";
import type { TrackRow } from "./layout";
import { coresOf, drawCounter, drawCpu } from "./plots";
import { ticksOf } from "./ruler";
import { boxOfPlace, contentOf, marksOf, spanBox, xOf, type Mark, type Scene } from "./scene";

const GAPPED_PX = 3;
const LEAST_FRAME_LABEL_PX = 56;

/** Its name follows it, as far as `limitX`. */
function drawMarker(surface: Surface, { box, name }: Mark, limitX: number): void {
  const { context, palette } = surface;
  const x = box.x + box.width - 3;
  labelBox(surface, { ...box, x, width: limitX - x }, name, palette.muted);
  context.beginPath();
  context.moveTo(box.x + 1.5, box.y + 1);
  context.lineTo(box.x + box.width - 1.5, box.y + 1);
  context.lineTo(box.x + box.width / 2, box.y + box.height - 1);
  context.fillStyle = palette.muted;
  context.fill();
}

function drawMark(surface: Surface, mark: Mark): void {
  const { context, palette } = surface;
  const { item, name } = mark;
  const isFrame = mark.row.track.kind === "frames";
  const hasGap = item.count === 1 && mark.box.width > GAPPED_PX;
  const box = hasGap ? { ...mark.box, width: mark.box.width - 1 } : mark.box;
  const colour = isFrame ? (item.isSlow ? palette.slow : palette.neutral) : colourOf(name, palette);
  context.globalAlpha = item.isSlow ? 1 : 0.35 + (0.65 * item.busyPercent) / 100;
  fillBox(surface, box, colour);
  context.globalAlpha = 1;
  if (item.count > 1 || (isFrame && box.width < LEAST_FRAME_LABEL_PX)) return;
  const text = isFrame ? `${item.isSlow ? "▲ " : ""}${formatDuration(item.durationS)}` : name;
  labelBox(surface, box, text, palette.onFill);
}

function drawTrack(surface: Surface, scene: Scene, row: TrackRow): void {
  const { width, palette } = surface;
  const top = row.top - scene.scrollPx;
  fillBox(surface, { x: 0, y: top + row.height - 1, width, height: 1 }, palette.faintLine);
  const content = contentOf(scene, row);
  if (!scene.data || !content) return;
  const [x, right] = [xOf(scene, scene.data.from_s), xOf(scene, scene.data.to_s)];
  const y = row.markersTop - row.plotHeight - scene.scrollPx;
  const isOneThread = row.track.kind === "thread" || row.track.kind === "fiber";
  const plot = { x, y, width: right - x, height: row.plotHeight };
  if (content.cpu && plot.height > 0)
    drawCpu(surface, content.cpu, plot, isOneThread ? 1 : coresOf(content.cpu));
  if (content.counter) drawCounter(surface, content.counter, plot, row.track);
  const marks = marksOf(scene, row);
  marks.forEach((mark, index) => {
    const next = marks[index + 1];
    if (mark.lane >= 0) drawMark(surface, mark);
    else drawMarker(surface, mark, next?.lane === mark.lane ? next.box.x : width);
  });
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
  for (const row of scene.rows) {
    const top = row.top - scene.scrollPx;
    if (top < height && top + row.height > 0) drawTrack(surface, scene, row);
  }
  drawSpans(surface, scene, true);

  if (scene.selected) drawSelection(surface, scene, scene.selected);
}
