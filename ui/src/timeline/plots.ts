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

/** A line through every value, filled to zero. */
export function drawCounter(
  { context, palette }: Surface,
  counter: Counter,
  box: Box,
  track: Track,
) {
  const yOf = (value: number) => box.y + 1 + (box.height - 2) * (1 - counterPart(value, track));
  const stepPx = box.width / counter.last.length;
  const first = counter.last.findIndex((value) => value !== null);
  if (first < 0) return;
  const line = new Path2D();
  counter.last.forEach((last, i) => {
    if (last === null) return;
    const x = box.x + i * stepPx;
    for (const value of [counter.min[i], counter.max[i], last]) line.lineTo(x, yOf(value ?? last));
    line.lineTo(x + stepPx, yOf(last));
  });
  context.strokeStyle = context.fillStyle = palette.counter;
  context.lineWidth = 1;
  context.lineJoin = "bevel";
  context.stroke(line);
  line.lineTo(box.x + box.width, yOf(0));
  line.lineTo(box.x + first * stepPx, yOf(0));
  context.globalAlpha = 0.2;
  context.fill(line);
  context.globalAlpha = 1;
}
