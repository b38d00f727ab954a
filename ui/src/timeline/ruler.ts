// The scale of time above the tracks.
import type { Surface } from "../canvas/Canvas";
import { fillBox } from "../canvas/shapes";
import { formatMoment } from "../common/format";
import { roundStep } from "../common/numbers";
import { lengthOf } from "../state/span";
import { xOf, type Scene } from "./scene";

const LEAST_TICK_GAP_PX = 96;

export function ticksOf(scale: Pick<Scene, "view" | "width">): { x: number; label: string }[] {
  const { view, width } = scale;
  const stepS = roundStep((lengthOf(view) * LEAST_TICK_GAP_PX) / width);
  const ticks = [];
  for (let i = Math.ceil(view.fromS / stepS); i * stepS < view.toS; i++)
    ticks.push({ x: Math.round(xOf(scale, i * stepS)), label: formatMoment(i * stepS, stepS) });
  return ticks;
}

export function drawRuler(surface: Surface, scale: Pick<Scene, "view" | "width">): void {
  const { context, height, palette } = surface;
  for (const { x, label } of ticksOf(scale)) {
    fillBox(surface, { x, y: 4, width: 1, height }, palette.line);
    context.fillStyle = palette.muted;
    context.fillText(label, x + 5, height / 2 + 1);
  }
}
