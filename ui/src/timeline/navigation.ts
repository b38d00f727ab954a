// Moves the timeline's view, range and selection, which are all in the route.
import type { Place } from "../api/timeline";
import { currentRoute, move, navigate, type Route } from "../state/route";
import {
  around,
  lengthOf,
  parseSpan,
  spanText,
  timeFilter,
  within,
  type Span,
} from "../state/span";
import { Store } from "../state/store";

export const viewOf = (route: Route, runS: number): Span =>
  within(parseSpan(route.zoom) ?? { fromS: 0, toS: runS }, runS);

/** Where the pointer is across the tracks, as a part of their width. Keys zoom around it. */
export const pointerPart = new Store<number | null>(null);

function show(view: Span, runS: number): void {
  move({ zoom: lengthOf(view) >= runS ? "" : spanText(within(view, runS)) });
}

/** The time at `anchor`, a part of the width, stays where it is. */
export function zoom(factor: number, anchor: number, runS: number): void {
  const view = viewOf(currentRoute(), runS);
  const length = lengthOf(within({ fromS: 0, toS: lengthOf(view) / factor }, runS));
  const fromS = view.fromS + (lengthOf(view) - length) * anchor;
  show({ fromS, toS: fromS + length }, runS);
}

/** By a part of the width, from `view` or else from the present view. */
export function pan(part: number, runS: number, view = viewOf(currentRoute(), runS)): void {
  const shiftS = part * lengthOf(view);
  show({ fromS: view.fromS + shiftS, toS: view.toS + shiftS }, runS);
}

export function applyRange(range: Span, use: "zoom" | "filter" | "both"): void {
  navigate({
    range: "",
    ...(use === "filter" ? {} : { zoom: spanText(range) }),
    ...(use === "zoom" ? {} : timeFilter(range)),
  });
}

/** Selects an instance, and moves to it unless it is in plain view. */
export function goTo({ id, start_s, duration_s }: Place, runS: number) {
  const view = viewOf(currentRoute(), runS);
  const [startS, durationS] = [start_s ?? view.fromS, duration_s ?? 0];
  const isInView = startS < view.toS && startS + durationS >= view.fromS;
  return {
    instance: String(id),
    ...(isInView ? {} : { zoom: spanText(around(startS, durationS)) }),
  };
}
