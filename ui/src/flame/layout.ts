// Places a tree's nodes as the bars of a flame graph.
import { sizeColumn, type Tree, type TreeNode, type TreeView } from "../api/tree";
import { childPath } from "../tree/paths";

export interface Bar {
  path: string;
  /** Null for the bar on top, which stands for everything. */
  node: TreeNode | null;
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
  const parents = [{ path: start, nextLeft: 0 }];
  for (const node of tree.nodes) {
    const parent = parents[node.depth];
    if (!parent) continue;
    const [path, left, width] = [
      childPath(parent.path, node.key),
      parent.nextLeft,
      sizeOf(node) / whole,
    ];
    bars.push({
      path,
      node,
      level: tree.trail.length + 1 + node.depth,
      left,
      width,
      isAbove: false,
    });
    parent.nextLeft += width;
    parents[node.depth + 1] = { path, nextLeft: left };
  }
  return bars;
}
