// What several canvases draw alike.
import type { Surface } from "./Canvas";
import { fittingName } from "../common/names";

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

const LABEL_MARGIN_PX = 4;
export const LEAST_LABEL_PX = 26;
const LEAST_CHARACTER_PX = 3;
const USUAL_CHARACTER_PX = 6;

export function fillBox({ context }: Surface, box: Box, colour: string): void {
  context.fillStyle = colour;
  context.fillRect(box.x, box.y, box.width, box.height);
}

export function outlineBox({ context }: Surface, box: Box, colour: string, weight = 1): void {
  context.strokeStyle = colour;
  context.lineWidth = weight;
  const [width, height] = [Math.max(box.width - weight, 1), box.height - weight];
  context.strokeRect(box.x + weight / 2, box.y + weight / 2, width, height);
}

function shortened(context: CanvasRenderingContext2D, text: string, room: number): string {
  let kept = text.slice(0, room / LEAST_CHARACTER_PX);
  let shown = kept === text ? text : `${kept}…`;
  for (let width; kept && (width = context.measureText(shown).width) > room; shown = `${kept}…`)
    kept = kept.slice(0, Math.min(kept.length - 1, (kept.length * room) / width));
  return kept ? shown : "";
}

/** As much of the text as fits in the box. */
export function labelBox({ context }: Surface, box: Box, text: string, colour: string): void {
  if (box.width < LEAST_LABEL_PX) return;
  context.fillStyle = colour;
  const shown = shortened(context, text, box.width - 2 * LABEL_MARGIN_PX + 2);
  context.fillText(shown, box.x + LABEL_MARGIN_PX, box.y + box.height / 2 + 0.5);
}

/** Where room is short, the end of a function's name says more than its type and its scopes. */
export function nameBox(surface: Surface, box: Box, name: string, colour: string): void {
  if (box.width >= LEAST_LABEL_PX)
    labelBox(surface, box, fittingName(name, box.width / USUAL_CHARACTER_PX), colour);
}

/** A triangle whose tip is at `tip`, pointing right (1) or left (-1). */
export function arrowHead({ context }: Surface, tip: Point, direction: 1 | -1, size: number): void {
  context.beginPath();
  context.moveTo(tip.x, tip.y);
  context.lineTo(tip.x - direction * size, tip.y - size * 0.6);
  context.lineTo(tip.x - direction * size, tip.y + size * 0.6);
  context.fill();
}

export function contains(box: Box, { x, y }: Point, slack = 0): boolean {
  const isAcross = x >= box.x - slack && x < box.x + box.width + slack;
  return isAcross && y >= box.y && y < box.y + box.height;
}

/** Where the pointer is within the element that listens. */
export function pointOf(event: MouseEvent & { currentTarget: Element }): Point {
  const { left, top } = event.currentTarget.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}
