// What the mouse does on the timeline.
import type { Item } from "../api/timeline";
import { pointOf } from "../canvas/shapes";
import { drag } from "../common/drag";
import { clamp } from "../common/numbers";
import { amend, move, navigate } from "../state/route";
import { around, spanText } from "../state/span";
import { pan, zoom } from "./navigation";
import { markAt, timeAt, type Scene } from "./scene";
import { waitPlaceAt } from "./states";

const ZOOM_PER_WHEEL_PX = 0.004;
const LINE_PX = 20;
const MIDDLE_BUTTON = 1;
const DOUBLE_CLICK_MS = 400;
const DOUBLE_CLICK_PX = 4;

type On<E> = E & { currentTarget: HTMLElement };

// A first click may open a pane and so move the tasks, which is why the second goes by the first.
let lastClick: { event: PointerEvent; item: Item } | undefined;

function click(event: PointerEvent, item: Item | undefined, wait: string): void {
  const first = lastClick;
  lastClick = item && { event, item };
  const isSecond =
    first &&
    event.timeStamp - first.event.timeStamp < DOUBLE_CLICK_MS &&
    Math.hypot(event.x - first.event.x, event.y - first.event.y) < DOUBLE_CLICK_PX;
  if (isSecond) navigate({ zoom: spanText(around(first.item.startS, first.item.durationS)) });
  else amend({ range: "", instance: String(item?.id ?? ""), wait });
}

/** `hasMarks` is false on the ruler, where the plain wheel zooms as well. */
export function pointerHandlers(scene: Scene, runS: number, hasMarks: boolean) {
  const onPointerDown = (event: On<PointerEvent>) => {
    if (event.shiftKey || event.button === MIDDLE_BUTTON) {
      event.preventDefault();
      drag(event, { move: (dx) => pan(-dx / scene.width, runS, scene.view) });
      return;
    }
    if (event.button !== 0) return;
    const { x, y } = pointOf(event);
    const mark = hasMarks ? markAt(scene, { x, y }) : undefined;
    const markRange = (dx: number) => {
      const [a, b] = [timeAt(scene, x), timeAt(scene, clamp(x + dx, 0, scene.width))];
      move({ range: spanText({ fromS: Math.min(a, b), toS: Math.max(a, b) }) });
    };
    const wait = hasMarks && !mark ? waitPlaceAt(scene, { x, y }) : "";
    drag(event, { move: markRange, click: () => click(event, mark?.item, wait) });
  };
  const onWheel = (event: On<WheelEvent>) => {
    const unitPx = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PX;
    const [dx, dy] = [event.deltaX * unitPx, event.deltaY * unitPx];
    if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) pan((dx || dy) / scene.width, runS);
    else if (event.ctrlKey || event.metaKey || !hasMarks)
      zoom(Math.exp(-dy * ZOOM_PER_WHEEL_PX), pointOf(event).x / scene.width, runS);
    else return;
    event.preventDefault();
  };
  return { onPointerDown, onWheel };
}
