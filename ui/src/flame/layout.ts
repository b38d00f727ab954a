// Places a tree's nodes as the bars of a flame graph.
import type { LeftOut, Tree, TreeNode, TreeView } from "../api/tree";
import { childPath } from "../tree/paths";
import { rowsOf, sizeColumn } from "../tree/rows";

export interface Bar {
  path: string;
  /** Null for the bar on top, which stands for everything, and for one of `leftOut`. */
  node: TreeNode | null;
  /** The last children of its parent, each too small for a bar of its own. */
  leftOut?: LeftOut;
  level: number;
  /** As parts of the width. */
  left: number;
  width: number;
  /** It leads to the bar that is zoomed to, and is wider than it is drawn. */
  isAbove: boolean;
}

/** Each bar comes before its children, and a level's bars run from left to right. */
export function barsOf(tree: Tree, view: TreeView): Bar[] {
  const sizeOf = (node: TreeNode) => node[sizeColumn(view)] ?? 0;
  const bars: Bar[] = [];
  let start = "";
  for (const [level, node] of [null, ...tree.trail].entries()) {
    if (node) start = childPath(start, node.key);
    bars.push({ path: start, node, level, left: 0, width: 1, isAbove: level < tree.trail.length });
  }
  const zoomed = tree.trail.at(-1);
  const whole = (zoomed ? sizeOf(zoomed) : tree.whole) || 1;
  const nextLefts = [0];
  for (const { path, depth, node = null, leftOut } of rowsOf(tree, start)) {
    const left = nextLefts[depth] ?? 0;
    const width = (node ? sizeOf(node) : (leftOut?.size ?? 0)) / whole;
    const level = tree.trail.length + 1 + depth;
    if (node || width > 0) bars.push({ path, node, leftOut, level, left, width, isAbove: false });
    nextLefts[depth] = left + width;
    nextLefts[depth + 1] = left;
  }
  return bars;
}
