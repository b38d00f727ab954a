// The ways from one view to another.
import { numberIn, textIn, type ReportRow } from "../api/report";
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

/** A row's instruction, at its line. A hazard's second one has the prefix "other_". */
export function toAccess(row: ReportRow, prefix = ""): RouteChange {
  const text = (id: string) => textIn(row, prefix + id);
  const line = numberIn(row, `${prefix}line`);
  return { ...toSource(text("function"), text("file"), line), address: text("address") };
}
