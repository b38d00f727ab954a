// Any view of `hotspur report`, as a table.
import { dictionary, flag, list, number, object, or, text } from "./check";
import type { Check, Checked } from "./check";
import { request, type Parameters } from "./client";

export type Cell = string | number | null;
const cell: Check<Cell> = (value) => (typeof value === "number" ? value : or(text, null)(value));

const column = object({
  id: text,
  title: or(text, ""),
  help: or(text, undefined),
  kind: text,
  is_moment: flag,
  is_detail: flag,
  is_key: flag,
});
const hint = object({
  percent: or(dictionary(or(number, 0)), undefined),
  depth: or(number, 0),
  heading: or(text, null),
  note: or(text, null),
  flags: or(list(text), undefined),
  cells: or(dictionary(cell), undefined),
});
const fact = object({ label: or(text, null), text, is_command: flag });
const lead = object({
  warning: text,
  view: text,
  group_by: or(text, ""),
  filter: or(text, null),
  search: or(text, ""),
});
const table = object({
  title: or(text, ""),
  columns: list(text),
  rows: list(dictionary(cell)),
  layout: list(column),
  hints: list(hint),
  warnings: list(text),
  leads: list(lead),
  notes: list(text),
  whole_s: or(number, 0),
  event: or(text, null),
});

export type ReportColumn = Checked<typeof column>;
export type ReportRow = Omit<Checked<typeof hint>, "cells"> & { cells: Record<string, Cell> };

export interface Section {
  title: string | null;
  facts: Checked<typeof fact>[];
  holds_warnings: boolean;
  table: Report | null;
}

export interface Report extends Omit<Checked<typeof table>, "rows" | "hints"> {
  rows: ReportRow[];
  sections: Section[];
}

/** Where an event ranks the rows, its shares give them their heat, as those of time do. */
function withHeat(percent: ReportRow["percent"], event: string | null): ReportRow["percent"] {
  if (!event || !percent) return percent;
  const own = percent[event] ?? 0;
  return { ...percent, self_s: own, total_s: percent[`${event}_total`] ?? own };
}

function report(value: unknown): Report {
  const { rows, hints, ...rest } = table(value);
  const joined = hints.map((one, i) => ({
    ...one,
    percent: withHeat(one.percent, rest.event),
    cells: { ...rows[i], ...one.cells },
  }));
  return { ...rest, rows: joined, ...withSections(value) };
}

const withSections = object({
  sections: list(
    object({
      title: or(text, null),
      facts: list(fact),
      holds_warnings: flag,
      table: or(report, null),
    }),
  ),
});

export const reportRequest = (view: string, options: Parameters) =>
  request("report", report, { view, ...options });

/** "" where the row has no such value. */
export const textIn = (row: ReportRow | undefined, id: string): string =>
  String(row?.cells[id] ?? "");

export function numberIn(row: ReportRow | undefined, id: string): number | null {
  const value = row?.cells[id];
  return typeof value === "number" ? value : null;
}
