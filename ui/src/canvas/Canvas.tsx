import { useLayoutEffect, useRef } from "preact/hooks";
import { useTheme } from "../state/theme";
import { paletteOf, type Palette } from "./palette";

export interface Surface {
  context: CanvasRenderingContext2D;
  width: number;
  height: number;
  palette: Palette;
}

interface Props {
  width: number;
  height: number;
  class?: string;
  /** Called at every render, in CSS pixels, on a cleared canvas. */
  draw: (surface: Surface) => void;
}

export function Canvas({ width, height, draw, ...rest }: Props) {
  const ref = useRef<HTMLCanvasElement>(null);
  const theme = useTheme();
  const scale = devicePixelRatio;
  useLayoutEffect(() => {
    const context = ref.current?.getContext("2d");
    if (!context || width <= 0 || height <= 0) return;
    const palette = paletteOf(theme);
    context.save();
    context.scale(scale, scale);
    context.clearRect(0, 0, width, height);
    context.font = palette.font;
    context.textBaseline = "middle";
    draw({ context, width, height, palette });
    context.restore();
  });
  return (
    <canvas
      {...rest}
      ref={ref}
      width={Math.round(Math.max(0, width) * scale)}
      height={Math.round(Math.max(0, height) * scale)}
      style={{ width, height }}
    />
  );
}
