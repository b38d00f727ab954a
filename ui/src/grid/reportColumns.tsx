// The columns of any report, from the layout that the engine declares.
import type { Cell, Report, ReportColumn, ReportRow } from "../api/report";
import {
  baseName,
  capitalised,
  formatDuration,
  formatMoment,
  formatNumber,
  formatPercent,
} from "../common/format";

import { Marked } from "../common/SearchBox";
import type { Route } from "../state/route";
import { Indent, ShareCell, Swatch, withoutCounts } from "./cells";
import type { GridColumn } from "./Grid";

const CHARACTER_PX = 7.2;
const PADDING_PX = 20;
export const SORT_MARK_CHARACTERS = 2;
const LEAST_NAME_PX = 150;
const WIDEST_PX = 240;
const MEASURED_ROWS = 200;
const LABEL = /(^|_)(id|line|frame|cpu|rank)$/;

export const widthFor = (characterCount: number): number =>
  characterCount * CHARACTER_PX + PADDING_PX;

export function cellText({ id, kind, is_moment }: ReportColumn, value: Cell | undefined): string {
  if (typeof value !== "number") return kind === "path" ? baseName(value ?? "") : (value ?? "");
  if (is_moment) return formatMoment(value);
  if (kind === "duration" || id.endsWith("_s")) return formatDuration(value);
  if (kind === "fraction") return formatPercent(100 * value);
  return LABEL.test(id) ? String(value) : formatNumber(value);
}

export function shareColumn(
  report: Report,
  { id, title, help }: ReportColumn,
  route: Route,
  fullPercent?: number,
): GridColumn<ReportRow> {
  const draw = (row: ReportRow) => {
    const amount = row.cells[id];
    if (typeof amount !== "number") return null;
    const share = {
      amount,
      percent: row.percent?.[id] ?? 0,
      whole: report.whole_s,
      event: report.event,
    };
    return (
      <ShareCell
        share={share}
        style={withoutCounts(route)}
        isTotal={id !== (report.event ?? "self_s")}
        fullPercent={fullPercent}
      />
    );
  };
  return { id, title, help, width: 116, isNumber: true, draw };
}

export function plainColumn(
  report: Report,
  column: ReportColumn,
  isName: boolean,
  search: string,
): GridColumn<ReportRow> {
  const { id, help, kind } = column;
  const title = column.title || capitalised(id);
  const texts = report.rows.slice(0, MEASURED_ROWS).map((row) => cellText(column, row.cells[id]));
  const longest = Math.max(
    title.length + SORT_MARK_CHARACTERS,
    ...texts.map((text) => text.length),
  );
  const draw = (row: ReportRow) => (
    <>
      {isName && <Indent depth={row.depth} />}
      {id === "task" && <Swatch name={String(row.cells[id])} />}
      <span class={kind === "code" ? "code-text" : "cut"} title={String(row.cells[id] ?? "")}>
        <Marked text={cellText(column, row.cells[id])} search={search} />
      </span>
      {id === "function" && row.flags?.includes("inlined") && <span class="tag">inlined</span>}
    </>
  );
  const width = Math.min(widthFor(longest), isName ? LEAST_NAME_PX : WIDEST_PX);
  const isNumber = ["number", "duration", "fraction"].includes(kind);
  return { id, title, help, width, grow: isName ? 1 : 0, isNumber, draw };
}

/** `ids` picks the columns; by default, those of text that hold something, and keys that vary. */
export function reportColumns(report: Report, route: Route, ids?: readonly string[]) {
  const isFilled = (id: string) => report.rows.some((row) => row.cells[id]);
  const varies = (id: string) =>
    report.rows.some((row) => row.cells[id] !== report.rows[0]?.cells[id]);
  const hasPlace = report.layout.some(({ id }) => id === "place");
  const tellsApart = (id: string) => varies(id) && !(hasPlace && ["file", "line"].includes(id));
  const shown = report.layout.filter(({ id, is_detail, is_key }) =>
    ids ? ids.includes(id) : is_detail ? is_key && tellsApart(id) : isFilled(id),
  );
  const name = shown.find(({ kind }) => ["function", "code", "text"].includes(kind));
  return shown.map((column) =>
    column.kind === "share"
      ? shareColumn(report, column, route)
      : plainColumn(report, column, column === name, route.search),
  );
}
