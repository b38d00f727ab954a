// The rows of the source and assembly panes.
import { numberIn, textIn, type Report, type ReportRow } from "../api/report";
import { baseName, capitalised } from "../common/format";
import { bareName, splitNames } from "../common/names";
import { hasCode } from "../state/links";
import { assemblyTokens, sourceTokens, type Token } from "./syntax";

/** A line or an instruction; or, without a `row`, a heading. */
export interface CodeRow {
  row?: ReportRow;
  tokens: Token[];
  file: string;
  line: number | null;
  address: string;
  /** The functions with samples that it calls, the dearest first. */
  callees: string[];
}

export interface Jump {
  from: number;
  to: number;
  /** How far out it is drawn, from 0. */
  lane: number;
}

export interface Listing {
  report: Report;
  rows: CodeRow[];
  /** The most characters in a row. */
  longest: number;
  mostHeat: number;
  /** Instructions have them, and lines do not. */
  jumps?: Jump[];
}

export const textOf = (row: CodeRow): string => row.tokens.map(({ text }) => text).join("");

function listingOf(report: Report, rows: CodeRow[]): Listing {
  const widthOf = (row: CodeRow) => textOf(row).replaceAll("\t", "    ").length;
  const mostOf = (measure: (row: CodeRow) => number) =>
    rows.reduce((most, row) => Math.max(most, measure(row)), 0);
  return { report, rows, longest: mostOf(widthOf), mostHeat: mostOf(heatOf) };
}

const HEADING = { line: null, address: "", callees: [] };

/** A stub in the PLT only stands for its function. */
function calleesOf(row: ReportRow): string[] {
  const names = splitNames(textIn(row, "address" in row.cells ? "sampled_callee" : "callee"));
  return names.filter((name) => hasCode(name) && !name.endsWith("@plt"));
}

function withHeadings(report: Report, tokens: Token[][], headingOf: (row: ReportRow) => string) {
  return report.rows.flatMap((row, index): CodeRow[] => {
    const own = {
      row,
      tokens: tokens[index] ?? [],
      file: textIn(row, "file"),
      line: numberIn(row, "line"),
      address: textIn(row, "address"),
      callees: calleesOf(row),
    };
    const text = headingOf(row);
    return text ? [{ ...HEADING, file: own.file, tokens: [{ kind: "plain", text }] }, own] : [own];
  });
}

export function sourceListing(report: Report): Listing {
  const lines = report.rows.map((row) =>
    row.cells.line === null ? "// Code without a line" : textIn(row, "text"),
  );
  return listingOf(
    report,
    withHeadings(report, sourceTokens(lines), (row) => {
      const file = textIn(row, "file");
      return row.heading?.replace(file, () => baseName(file)) ?? "";
    }),
  );
}

export function assemblyListing(report: Report): Listing {
  const tokens = report.rows.map((row) => assemblyTokens(textIn(row, "instruction")));
  const rows = withHeadings(
    report,
    tokens,
    (row) => row.heading?.replace(/^block /, capitalised) ?? "",
  );
  return { ...listingOf(report, rows), jumps: jumpsOf(rows) };
}

export const isCallInstruction = ({ row }: CodeRow): boolean =>
  /^(\w+ )?call/.test(textIn(row, "instruction"));

/**
 * The source, with its calls as the instructions bear them out. They add those that no sample
 * caught, and rule out the handlers of interrupts, which samples show as callees of any line.
 */
export function withCallsOf(source: Listing, assembly: Listing | undefined): Listing {
  if (!assembly?.rows.length) return source;
  const placeOf = ({ file, line }: CodeRow) => `${file}:${line ?? ""}`;
  const inlined = new Set(assembly.rows.map(({ row }) => textIn(row, "function")));
  const calls = new Map<string, string[]>();
  for (const row of assembly.rows.filter((one) => isCallInstruction(one) || one.callees.length > 0))
    calls.set(placeOf(row), [...(calls.get(placeOf(row)) ?? []), ...row.callees]);
  const rows = source.rows.map((row) => {
    const own = calls.get(placeOf(row));
    const isCalled = (name: string) =>
      own ?? (inlined.has(name) || textOf(row).includes(bareName(name)));
    return { ...row, callees: [...new Set([...row.callees.filter(isCalled), ...(own ?? [])])] };
  });
  return { ...source, rows };
}

/** A line whose own code takes most of its time is there to be read, whatever else it calls. */
const CALLING_SELF_SHARE = 0.5;

/** Where a click on the row's text leads, if it is a call. */
export function calleeOf({ row, address, callees }: CodeRow): string | undefined {
  const { self_s = 0, total_s = 0 } = row?.percent ?? {};
  return address || self_s <= total_s * CALLING_SELF_SHARE ? callees[0] : undefined;
}

export const heatOf = ({ row }: CodeRow): number =>
  row?.percent?.total_s ?? row?.percent?.self_s ?? 0;

/** The first of the hottest rows, or -1 if none is wanted. */
export function hottest(
  rows: readonly CodeRow[],
  isWanted: (row: CodeRow) => boolean = () => true,
) {
  let [best, most] = [-1, -1];
  rows.forEach((row, index) => {
    if (row.row && isWanted(row) && heatOf(row) > most) [best, most] = [index, heatOf(row)];
  });
  return best;
}

export const JUMP_LANE_COUNT = 7;

/** Short jumps lie inside long ones. Those that find no free lane share the outermost. */
function jumpsOf(rows: readonly CodeRow[]): Jump[] {
  const indexes = new Map(rows.map((row, index) => [row.address, index]));
  indexes.delete("");
  const spans = rows.flatMap(({ row }, from) => {
    const to = indexes.get(textIn(row, "target"));
    return to === undefined ? [] : [{ from, to }];
  });
  spans.sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from));
  const lanes = Array.from({ length: JUMP_LANE_COUNT - 1 }, () => new Uint8Array(rows.length));
  return spans.map(({ from, to }) => {
    const [first, end] = [Math.min(from, to), Math.max(from, to) + 1];
    const lane = lanes.findIndex((taken) => !taken.subarray(first, end).includes(1));
    lanes[lane]?.fill(1, first, end);
    return { from, to, lane: lane < 0 ? lanes.length : lane };
  });
}
