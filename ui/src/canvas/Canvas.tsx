import { useLayoutEffect, useRef } from "preact/hooks";
import { useTheme } from "../state/theme";
import { paletteOf, type Palette } from "./palette";
import type { Box } from "./shapes";

export interface Surface {
  context: CanvasRenderingContext2D;
  width: number;
  height: number;
  palette: Palette;
}

interface Props {
  width: number;
  height: number;
  /** Called in the frame after it changes, in CSS pixels, on a cleared canvas. */
  draw: (surface: Surface) => void;
}

export function Canvas({ width, height, draw }: Props) {
  const ref = useRef<HTMLCanvasElement>(null);
  const theme = useTheme();
  useLayoutEffect(() => {
    const frame = requestAnimationFrame(() => {
      const context = ref.current?.getContext("2d");
      if (!context || width <= 0 || height <= 0) return;
      const palette = paletteOf(theme);
      const { canvas } = context;
      const [across, down] = [
        Math.round(width * devicePixelRatio),
        Math.round(height * devicePixelRatio),
      ];
      if (canvas.width !== across || canvas.height !== down)
        [canvas.width, canvas.height] = [across, down];
      context.clearRect(0, 0, across, down);
      context.save();
      context.scale(devicePixelRatio, devicePixelRatio);
      context.font = palette.font;
      context.textBaseline = "middle";
      draw({ context, width, height, palette });
      context.restore();
    });
    return () => cancelAnimationFrame(frame);
  }, [width, height, draw, theme]);
  return <canvas ref={ref} style={{ width, height }} />;
}

/** An outline above a canvas, which moves without the canvas being drawn again. */
export function Highlight({ box }: { box: Box }) {
  const { x: left, y: top, width, height } = box;
  return <div class="highlight" style={{ left, top, width, height }} />;
}
