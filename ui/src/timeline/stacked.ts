// Draws series of percentages on top of each other, with one value for each pixel.
import type { Surface } from "../canvas/Canvas";
import type { Box } from "../canvas/shapes";

interface Series {
  colour: string;
  /** Empty if all are zero. */
  percents: readonly number[];
}

/** From the floor up. `box` covers the time of the whole lists, which may reach past the canvas. */
export function drawStacked(
  { context }: Surface,
  box: Box,
  series: readonly Series[],
  heightOf: (sumPercent: number) => number,
): void {
  const count = Math.max(...series.map(({ percents }) => percents.length));
  const xAt = (index: number) => Math.round(box.x + (index * box.width) / count);
  const sums = new Float32Array(count);
  const layers = series
    .filter(({ percents }) => percents.length > 0)
    .map(({ colour, percents }) => {
      percents.forEach((percent, i) => (sums[i] = (sums[i] ?? 0) + percent));
      return { colour, heights: sums.map(heightOf) };
    });
  // The highest is drawn first, from the floor up, and the lower ones over it.
  for (const { colour, heights } of layers.reverse()) {
    context.fillStyle = colour;
    for (let first = 0, end = 1; first < count; first = end++) {
      const height = heights[first] ?? 0;
      while (heights[end] === height) end++;
      const x = xAt(first);
      if (height > 0) context.fillRect(x, box.y + box.height - height, xAt(end) - x, height);
    }
  }
}
