import { Canvas, type Surface } from "../canvas/Canvas";
import { fillBox, outlineBox, pointOf } from "../canvas/shapes";
import { drag } from "../common/drag";
import { ROW_PX, type Viewport } from "../grid/Grid";
import { heatOf, type Listing } from "./listing";

const WIDTH_PX = 14;
const LEAST_MARK_PX = 3;

/** The pane's scroll bar, which shows where the time is. */
export function HeatStrip({ listing, viewport }: { listing: Listing; viewport: Viewport }) {
  const { rows, mostHeat } = listing;
  const height = viewport.heightPx;
  const rowPx = Math.min(ROW_PX, height / rows.length);
  const draw = (surface: Surface) => {
    const { context, palette } = surface;

    rows.forEach((row, index) => {
      if (heatOf(row) === 0) return;
      context.globalAlpha = 0.12 + (0.88 * heatOf(row)) / mostHeat;
      const box = {
        x: 2,
        y: index * rowPx,
        width: WIDTH_PX - 4,
        height: Math.max(rowPx, LEAST_MARK_PX),
      };
      fillBox(surface, box, palette.heat);
    });
    context.globalAlpha = 1;
    if (rowPx === ROW_PX) return;
    const scale = rowPx / ROW_PX;
    const thumb = {
      x: 0,
      y: viewport.topPx * scale,
      width: WIDTH_PX,
      height: Math.max(6, height * scale),
    };
    outlineBox(surface, thumb, palette.muted);
  };
  return (
    <div
      class="heat-strip"
      title="Where the time is"
      onPointerDown={(event) => {
        const { y } = pointOf(event);
        event.preventDefault();
        viewport.scrollTo(y / rowPx);
        drag(event, { move: (_, dy) => viewport.scrollTo((y + dy) / rowPx) });
      }}
    >
      <Canvas width={WIDTH_PX} height={height} draw={draw} />
    </div>
  );
}
