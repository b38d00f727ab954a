const CLICK_SLACK_PX = 3;

interface DragActions {
  /** With the distance from where the button went down. */
  move: (dx: number, dy: number) => void;
  /** The button came up with hardly a move. */
  click?: () => void;
}

/** Follows the pointer from `start` until its button comes up. */
export function drag(start: PointerEvent, { move, click }: DragActions): void {
  const listening = new AbortController();
  const options = { signal: listening.signal };
  let hasMoved = false;
  const onMove = (event: PointerEvent) => {
    const [dx, dy] = [event.clientX - start.clientX, event.clientY - start.clientY];
    hasMoved ||= Math.hypot(dx, dy) > CLICK_SLACK_PX;
    if (hasMoved) move(dx, dy);
  };
  const onUp = () => {
    listening.abort();
    if (!hasMoved) click?.();
  };
  addEventListener("pointermove", onMove, options);
  addEventListener("pointerup", onUp, options);
  addEventListener("pointercancel", () => listening.abort(), options);
}
