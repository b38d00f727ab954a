import { useRef } from "preact/hooks";
import { useLasting } from "../common/useLasting";
import type { Span } from "../state/span";

const PATIENCE_MS = 50;

/**
 * The span to draw while the view moves. An answer usually comes within three frames, and drawing
 * the old data meanwhile would only hold it up. Once one is late, the drawing follows every move.
 */
export function useDrawnView(view: Span, hasItsAnswer: boolean): Span {
  const isLate = useLasting(!hasItsAnswer, PATIENCE_MS);
  const drawn = useRef(view);
  if (hasItsAnswer || isLate) drawn.current = view;
  return drawn.current;
}
