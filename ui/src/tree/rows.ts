// A tree's answer as the rows of a grid.
import type { LeftOut, Tree, TreeNode, TreeView } from "../api/tree";
import { childPath } from "./paths";

/** A node, or the last row under one, which stands for the children that were left out. */
export interface TreeRow {
  path: string;
  depth: number;
  node?: TreeNode;
  leftOut?: LeftOut;
}

/** The column that a tree is ordered by, and that its children divide. */
export const sizeColumn = (view: TreeView) => (view === "bottom-up" ? "self" : "total");

/** `start` is the path that the tree was asked for. */
export function rowsOf(tree: Tree, start = ""): TreeRow[] {
  const rows: TreeRow[] = [];
  const above = [{ path: start, more: tree.more }];
  const closeDownTo = (count: number) => {
    for (let top; above.length > count && (top = above.pop());) {
      const path = childPath(top.path, "…");
      if (top.more) rows.push({ path, depth: above.length, leftOut: top.more });
    }
  };
  for (const node of tree.nodes) {
    closeDownTo(node.depth + 1);
    const path = childPath(above.at(-1)?.path ?? start, node.key);
    rows.push({ path, depth: node.depth, node });
    above.push({ path, more: node.more });
  }
  closeDownTo(0);
  return rows;
}
