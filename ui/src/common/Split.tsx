import type { ComponentChildren } from "preact";
import { useRef, useState } from "preact/hooks";
import { drag } from "./drag";
import { runKey } from "./keys";
import { clamp } from "./numbers";

interface Props {
  direction: "row" | "column";
  /** The second pane's share of the room, at first. */
  share: number;
  first: ComponentChildren;
  /** Without it, the first pane takes all. */
  second: ComponentChildren;
}

const KEY_STEP = 0.04;

/** Two panes, and a handle that moves the line between them. */
export function Split({ direction, share: usualShare, first, second }: Props) {
  const ref = useRef<HTMLDivElement>(null);
  const [chosenShare, setShare] = useState<number>();
  const share = chosenShare ?? usualShare;
  const resize = (to: number) => setShare(clamp(to, 0.08, 0.9));
  const isRow = direction === "row";
  const onPointerDown = (event: PointerEvent) => {
    const room = (isRow ? ref.current?.clientWidth : ref.current?.clientHeight) ?? 1;
    event.preventDefault();
    drag(event, { move: (dx, dy) => resize(share - (isRow ? dx : dy) / room) });
  };
  const keys = {
    [isRow ? "ArrowLeft" : "ArrowUp"]: () => resize(share + KEY_STEP),
    [isRow ? "ArrowRight" : "ArrowDown"]: () => resize(share - KEY_STEP),
  };
  return (
    <div ref={ref} class={`split split-${direction}`}>
      <div class="pane">{first}</div>
      {second && (
        <>
          <div
            class="split-handle"
            role="separator"
            aria-label="Resize"
            aria-orientation={isRow ? "vertical" : "horizontal"}
            aria-valuenow={Math.round(share * 100)}
            tabIndex={0}
            onPointerDown={onPointerDown}
            onKeyDown={(event) => runKey(event, keys)}
          />
          <div class="pane" style={{ flex: `0 0 ${share * 100}%` }}>
            {second}
          </div>
        </>
      )}
    </div>
  );
}
