import { classes } from "../common/classes";
import { ROW_PX } from "../grid/Grid";
import { JUMP_LANE_COUNT, type Jump } from "./listing";

const LANE_PX = 5;
export const ARROWS_PX = JUMP_LANE_COUNT * LANE_PX + 9;

/** The piece of a jump's arrow that crosses the row at `index`. */
function piece({ from, to, lane }: Jump, index: number): string {
  const [x, middle] = [ARROWS_PX - 8.5 - lane * LANE_PX, ROW_PX / 2 + 0.5];
  if (index !== from && index !== to) return `M${x} 0V${ROW_PX}`;
  const edge = index === Math.max(from, to) ? 0 : ROW_PX;
  return `M${x} ${edge}V${middle}H${ARROWS_PX - 1}${index === to ? "m-3.5 -3l3.5 3-3.5 3" : ""}`;
}

interface Props {
  jumps: readonly Jump[];
  index: number;
  selected: number;
}

/** One row's part of the arrows. Those from or to the selected row stand out. */
export function JumpArrows({ jumps, index, selected }: Props) {
  const crossing = jumps.filter(({ from, to }) => (from - index) * (to - index) <= 0);
  const isSelected = ({ from, to }: Jump) => from === selected || to === selected;
  return (
    <svg class="jumps" width={ARROWS_PX} height={ROW_PX} aria-hidden="true">
      {[false, true].map((wanted) => {
        const pieces = crossing.filter((jump) => isSelected(jump) === wanted);
        const outline = [...new Set(pieces.map((jump) => piece(jump, index)))].join("");
        return outline && <path class={classes(wanted && "is-selected")} d={outline} />;
      })}
    </svg>
  );
}
