// The ways from one view to another.
import type { RouteChange } from "./route";
import { around, spanText } from "./span";

/** Rows such as [kernel] stand for no code. */
export const hasCode = (name: string): boolean => name !== "" && !/^\[.*\]$/.test(name);

export function toSource(name: string, file = "", line: number | null = null): RouteChange {
  return { view: "source", function: name, file, line: line ? String(line) : "", address: "" };
}

export const toCallers = (name: string): RouteChange => ({
  view: "callers",
  function: name,
  row: "",
  open: [],
});

export function toInstance(id: number, startS: number, durationS: number): RouteChange {
  return { view: "timeline", instance: String(id), zoom: spanText(around(startS, durationS)) };
}
