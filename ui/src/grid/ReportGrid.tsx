// Any report as a grid, whose selection, order and search are in the route.
import { useMemo, useState } from "preact/hooks";
import type { Parameters } from "../api/client";
import { numberIn, reportRequest, textIn, type Report, type ReportRow } from "../api/report";
import { useAnswer } from "../api/useAnswer";
import { formatNumber } from "../common/format";
import { matchesSearch, SearchBox } from "../common/SearchBox";
import { hasCode, toAccess, toInstance, toSource } from "../state/links";
import { amend, navigate, useRoute, type RouteChange } from "../state/route";
import { useViewOptions } from "../state/useViewOptions";
import { Grid } from "./Grid";
import { reportColumns } from "./reportColumns";
import { rowKeys } from "./rowKeys";

const FIRST_LIMIT = 1000;
const LAST_LIMIT = 64_000;

/** A report that grows as its grid is scrolled. */
export function useReportRows(view: string, options: Parameters = {}) {
  const route = useRoute();
  const [limit, setLimit] = useState(FIRST_LIMIT);
  const usable = useViewOptions(view);
  const all = { ...usable.options, "group-by": route.group, sort: route.sort, ...options };
  const answer = useAnswer(reportRequest(view, { ...all, limit }));
  const rows = answer.value?.rows ?? [];
  const keys = useMemo(() => (answer.value ? rowKeys(answer.value) : []), [answer.value]);
  const selected = rows.length > 0 ? Math.max(0, keys.indexOf(route.row)) : -1;
  const select = (index: number) => amend({ row: keys[index] ?? "" });
  const isCut = rows.length >= limit;
  const loadMore = () => setLimit(isCut ? Math.min(limit * 4, LAST_LIMIT) : limit);
  const warnings = [...usable.warnings, ...(answer.value?.warnings ?? [])];
  return { answer, warnings, rows, selected, select, isCut, loadMore };
}

export type ReportRows = ReturnType<typeof useReportRows>;

/** Where a row leads: to its instance on the timeline, or to its source. */
function detailOf(row: ReportRow): RouteChange | null {
  const id = numberIn(row, "slowest_id") ?? numberIn(row, "id");
  const startS =
    numberIn(row, "slowest_start_s") ?? numberIn(row, "start_s") ?? numberIn(row, "time_s");
  const durationS = numberIn(row, "max_s") ?? numberIn(row, "duration_s");
  if (id !== null && startS !== null) return toInstance(id, startS, durationS ?? 0);
  const name = textIn(row, "function");
  if (textIn(row, "instruction") && textIn(row, "address")) return toAccess(row);
  return hasCode(name) ? toSource(name, textIn(row, "file"), numberIn(row, "line")) : null;
}

export function openDetail(row: ReportRow): void {
  navigate(detailOf(row) ?? {});
}

interface Props {
  label: string;
  report: Report;
  rows: ReportRows;
  /** The order that the rows have unless the route gives one. */
  usualOrder?: string;
}

export function ReportGrid({ label, report, rows, usualOrder = "" }: Props) {
  const route = useRoute();
  const notes = rows.isCut ? [`The first ${formatNumber(report.rows.length)} rows.`] : report.notes;
  return (
    <>
      <Grid
        label={label}
        columns={reportColumns(report, route)}
        rows={report.rows}
        selected={rows.selected}
        onSelect={(_, index) => rows.select(index)}
        onOpen={openDetail}
        depthOf={({ depth }) => depth}
        onNearEnd={rows.loadMore}
        sorting={{
          order: route.sort || usualOrder,
          onSort: (sort) => amend({ sort }),
          columns: report.columns,
        }}
        isMain
      />
      {notes.length > 0 && <div class="footnote">{notes.join(" ")}</div>}
    </>
  );
}

/** The match that follows `selected` in the direction of `step`, going round at the ends. */
export function nextMatch(matches: readonly number[], selected: number, step: 1 | -1) {
  return step > 0
    ? (matches.find((index) => index > selected) ?? matches[0])
    : (matches.findLast((index) => index < selected) ?? matches.at(-1));
}

export function RowSearch({ rows: { rows, selected, select } }: { rows: ReportRows }) {
  const { search } = useRoute();
  const isMatch = (row: ReportRow) =>
    Object.values(row.cells).some(
      (cell) => typeof cell === "string" && matchesSearch(cell, search),
    );
  const matches = search ? rows.flatMap((row, index) => (isMatch(row) ? [index] : [])) : [];
  return (
    <SearchBox
      outcome={`${formatNumber(matches.length)} of ${formatNumber(rows.length)} rows`}
      onStep={(step) => select(nextMatch(matches, selected, step) ?? selected)}
    />
  );
}
