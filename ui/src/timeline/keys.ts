// The keys that move the selection among the tasks on screen.
import type { KeyActions } from "../common/keys";
import { amend } from "../state/route";
import { pan } from "./navigation";
import { marksOf, type Mark, type Scene } from "./scene";

export const PAN_STEP = 0.15;

const middleOf = ({ box }: Mark) => ({ x: box.x + box.width / 2, y: box.y });

/** The mark in that direction: along the lane, or the nearest in the next lane that has any. */
function neighbour(marks: readonly Mark[], from: Mark, dx: number, dy: number): Mark | undefined {
  const start = middleOf(from);
  let best: { mark: Mark; distance: number } | undefined;
  for (const mark of marks) {
    const { x, y } = middleOf(mark);
    if (Math.sign(y - start.y) !== dy || (dx !== 0 && Math.sign(x - start.x) !== dx)) continue;
    const distance = Math.abs(y - start.y) * 1e6 + Math.abs(x - start.x);
    if (!best || distance < best.distance) best = { mark, distance };
  }
  return best?.mark;
}

export function selectionKeys(scene: Scene, runS: number): KeyActions {
  const allMarks = () => scene.rows.flatMap((row) => marksOf(scene, row));
  const select = (mark: Mark | undefined) => amend(mark ? { instance: String(mark.item.id) } : {});
  const step = (dx: number, dy: number) => () => {
    const marks = allMarks();
    const from = marks.find(({ item }) => item.id === scene.selected?.instance.id);
    const next = from && neighbour(marks, from, dx, dy);
    if (next) select(next);
    else pan(dx * PAN_STEP, runS);
  };
  return {
    Enter: () => select(allMarks()[0]),
    ArrowLeft: step(-1, 0),
    ArrowRight: step(1, 0),
    ...(scene.selected && { ArrowUp: step(0, -1), ArrowDown: step(0, 1) }),
  };
}
