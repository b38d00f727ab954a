// Draws CPU use and counters, which have one value for each pixel.
import type { Counter, Cpu, Track } from "../api/timeline";
import type { Surface } from "../canvas/Canvas";
import type { Box } from "../canvas/shapes";
import { clamp } from "../common/numbers";
import { drawStacked } from "./stacked";

export const CPU_CLASSES = ["effective", "spin", "overhead"] as const;

/** Jitter lifts a pixel a little above a whole number of cores, which should not rescale a plot. */
const PEAK_SLACK_PERCENT = 25;

/** The cores that the plot's height stands for. */
export const coresOf = (cpu: Cpu): number =>
  Math.max(1, Math.ceil((cpu.peak - PEAK_SLACK_PERCENT) / 100));

export function drawCpu(surface: Surface, cpu: Cpu, box: Box, cores: number): void {
  const series = CPU_CLASSES.map((name) => ({
    colour: surface.palette[name],
    percents: cpu[name],
  }));
  const heightOf = (sum: number) =>
    sum && clamp(Math.round((sum / (100 * cores)) * box.height), 1, box.height);
  drawStacked(surface, box, series, heightOf);
}

/** Where a value lies between the ends of the track's scale, which holds zero: from 0 to 1. */
export function counterPart(value: number, { min, max }: Pick<Track, "min" | "max">): number {
  // Halves, because the difference of the largest numbers would overflow.
  const [low, high] = [Math.min(0, min ?? 0) / 2, Math.max(0, max ?? 0) / 2];
  return clamp((value / 2 - low) / (high - low || 1), 0, 1);
}

/**
 * A line through every value, filled to zero. It is made of boxes, because without a GPU a path of
 * thousands of zigzags takes longer than all the rest of the timeline.
 */
export function drawCounter(
  { context, palette }: Surface,
  counter: Counter,
  box: Box,
  track: Track,
) {
  const yOf = (value: number) =>
    Math.round(box.y + (box.height - 2) * (1 - counterPart(value, track)));
  const xAt = (index: number) => Math.round(box.x + (index * box.width) / counter.last.length);
  const zero = yOf(0);
  let before: number | null = null;
  context.fillStyle = palette.counter;
  counter.last.forEach((last, i) => {
    if (last === null) return;
    const [x, y] = [xAt(i), yOf(last)];
    const top = yOf(Math.max(counter.max[i] ?? last, before ?? last, last));
    const bottom = yOf(Math.min(counter.min[i] ?? last, before ?? last, last));
    if (bottom > top) context.fillRect(x, top, 1, bottom - top + 1);
    context.fillRect(x, y, xAt(i + 1) - x, 1);
    context.globalAlpha = 0.2;
    context.fillRect(x, y + 1, xAt(i + 1) - x, zero - y);
    context.globalAlpha = 1;
    before = last;
  });
}
