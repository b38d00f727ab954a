import { functionOf, type Tree } from "../api/tree";
import { Grid } from "../grid/Grid";
import { hasCode, toSource } from "../state/links";
import { amend, navigate, useRoute, type RouteChange } from "../state/route";
import { parentPath } from "./paths";
import { sizeColumn, type TreeRow } from "./rows";
import { treeColumns } from "./treeColumns";
import type { TreeState } from "./useTree";

interface Props {
  tree: Tree;
  state: TreeState;
  /** Where Enter on a function leads, if not to its source. */
  leadsTo?: (name: string) => RouteChange;
}

export function TreeGrid({ tree, state, leadsTo = toSource }: Props) {
  const route = useRoute();
  const { row, rows, selected } = state;
  const { columns, sortable } = treeColumns(tree, state, route);
  const keys = row && {
    ArrowRight: () => {
      if (state.isOpen(row)) state.select((rows[selected + 1] ?? row).path);
      else state.toggle(row);
    },
    ArrowLeft: () => {
      if (state.isOpen(row)) state.toggle(row);
      else state.select(parentPath(row.path) || row.path);
    },
    " ": () => state.toggle(row),
  };
  const onOpen = (opened: TreeRow) => {
    const name = functionOf(opened.node);
    if (hasCode(name)) navigate(leadsTo(name));
    else state.toggle(opened);
  };
  return (
    <Grid
      label={state.view}
      columns={columns}
      rows={rows}
      selected={selected}
      onSelect={({ path }) => state.select(path)}
      onOpen={onOpen}
      keys={keys}
      sorting={{
        order: route.sort || `${sizeColumn(state.view)}_s:desc`,
        onSort: (sort) => amend({ sort }),
        columns: sortable,
      }}
      depthOf={({ depth }) => depth}
      rowState={(one) => ({
        "aria-level": one.depth + 1,
        "aria-expanded": one.node?.has_children ? state.isOpen(one) : undefined,
      })}
      isMain={selected >= 0}
    />
  );
}
