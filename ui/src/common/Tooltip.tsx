import { useLayoutEffect, useRef } from "preact/hooks";
import { Facts, type Fact } from "./Facts";

export interface Tip {
  title: string;
  facts: Fact[];
}

const GAP_PX = 14;

/** Beside the pointer, on the side where there is room. */
export function Tooltip({ x, y, tip }: { x: number; y: number; tip: Tip }) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!ref.current) return;
    const place = (at: number, size: number, room: number) =>
      `${at + GAP_PX + size < room ? at + GAP_PX : Math.max(0, at - GAP_PX - size)}px`;
    ref.current.style.left = place(x, ref.current.offsetWidth, innerWidth);
    ref.current.style.top = place(y, ref.current.offsetHeight, innerHeight);
  });
  return (
    <div ref={ref} class="tooltip" role="tooltip">
      <div class="tooltip-title">{tip.title}</div>
      <Facts facts={tip.facts} />
    </div>
  );
}
