// A compared call tree as a flame graph: as wide as one side's time, and coloured by the change.
import { numberIn, textIn, type Report, type ReportRow } from "../api/report";
import type { Tree, TreeNode } from "../api/tree";
import { hashOf } from "../canvas/palette";
import { formatAmount, formatPercent } from "../common/format";
import { childPath, isWithin } from "../tree/paths";
import type { Decoration } from "./FlameGraph";

export type Side = "before_s" | "after_s";

const seconds = (row: ReportRow, id: string) => numberIn(row, id) ?? 0;

function nodeOf(row: ReportRow, side: Side): TreeNode {
  const name = textIn(row, "function");
  return {
    key: hashOf(name).toString(36),
    depth: row.depth,
    name,
    group: null,
    values: { function: name, significant: textIn(row, "significant") },
    self: null,
    total: seconds(row, side),
    self_percent: 0,
    total_percent: 0,
    measures: [seconds(row, "before_s"), seconds(row, "after_s")],
    inlined: "no",
    has_children: false,
    is_open: true,
    is_hot: false,
    is_match: false,
    more: null,
  };
}

/** `root` is the path that is zoomed to. */
export function treeOf(report: Report, side: Side, root: string): Tree {
  const paths = [""];
  const trail: TreeNode[] = [];
  const nodes: TreeNode[] = [];
  let whole = 0;
  for (const row of report.rows) {
    const node = nodeOf(row, side);
    const path = (paths[row.depth + 1] = childPath(paths[row.depth] ?? "", node.key));
    if (row.depth === 0) whole += seconds(row, side);
    if (isWithin(root, path)) trail.push(node);
    else if (node.total && (!root || isWithin(path, root)))
      nodes.push({ ...node, depth: row.depth - trail.length });
  }
  return {
    whole,
    event: null,
    warnings: [],
    measures: [],
    matched: null,
    trail,
    more: null,
    nodes,
  };
}

/** Orange grew and blue shrank, the stronger the more; grey is within the noise. */
export const CHANGE: Decoration = {
  colour({ measures: [before = 0, after = 0], values }, { palette }) {
    if (values.significant !== "yes") return palette.neutral;
    const strength = Math.min(1, (2 * Math.abs(after - before)) / Math.max(before, after));
    const hue = after > before ? palette.slow : palette.effective;
    return `color-mix(in srgb, ${hue}, white ${Math.round(65 - 55 * strength)}%)`;
  },
  facts({ measures: [before = 0, after = 0], values }) {
    const sign = after < before ? "−" : "+";
    const share =
      before > 0 ? sign + formatPercent((100 * Math.abs(after - before)) / before) : "new";
    return [
      ["Before", formatAmount(before, null)],
      ["After", formatAmount(after, null)],
      ["Change", `${sign}${formatAmount(Math.abs(after - before), null)} (${share})`],
      ["", values.significant === "yes" ? "More than noise" : "Within the noise"],
    ];
  },
};
