// Spans of time, and their form in the URL.
import { clamp } from "../common/numbers";
import type { RouteChange } from "./route";

export interface Span {
  fromS: number;
  toS: number;
}

const SHORTEST_S = 50e-9;

export const secondsText = (seconds: number): string => seconds.toFixed(9).replace(/\.?0+$/, "");
export const spanText = ({ fromS, toS }: Span): string =>
  `${secondsText(fromS)}_${secondsText(toS)}`;
export const lengthOf = (span: Span): number => span.toS - span.fromS;

export function parseSpan(text: string): Span | null {
  const [fromS = NaN, toS = NaN] = text.split("_").map(Number);
  return fromS >= 0 && toS > fromS && toS < Infinity ? { fromS, toS } : null;
}

/** Moved, and if need be resized, to lie within a run. */
export function within(span: Span, runS: number): Span {
  const length = clamp(lengthOf(span), SHORTEST_S, runS);
  const fromS = clamp(span.fromS, 0, runS - length);
  return { fromS, toS: fromS + length };
}

/** With as much again around it, to show what came before and after. */
export function around(startS: number, durationS: number): Span {
  const margin = durationS ? durationS / 2 : 1e-3;
  return { fromS: Math.max(0, startS - margin), toS: startS + durationS + margin };
}

export const timeFilter = ({ fromS, toS }: Span): RouteChange => ({
  from: secondsText(fromS),
  to: secondsText(toS),
});
