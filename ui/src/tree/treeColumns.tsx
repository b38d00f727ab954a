import type { Tree, TreeNode } from "../api/tree";
import { baseName, capitalised, formatCompact, formatNumber } from "../common/format";
import { Icon } from "../common/Icon";
import { shortName } from "../common/names";
import { Marked } from "../common/SearchBox";
import { formatShare, Indent, ShareCell, Swatch } from "../grid/cells";
import type { GridColumn } from "../grid/Grid";
import { SORT_MARK_CHARACTERS, widthFor } from "../grid/reportColumns";
import type { Route } from "../state/route";
import { sizeColumn, type TreeRow } from "./rows";
import type { TreeState } from "./useTree";

type Column = GridColumn<TreeRow>;

function NameCell({ row, state, search }: { row: TreeRow; state: TreeState; search: string }) {
  const { node, leftOut } = row;
  const onClick = (event: MouseEvent) => {
    event.stopPropagation();
    state.toggle(row);
  };
  return (
    <>
      <Indent depth={row.depth} />
      <span class="twisty" onClick={onClick} onDblClick={(event) => event.stopPropagation()}>
        {node?.has_children && <Icon name={state.isOpen(row) ? "down" : "right"} />}
        {leftOut && <Icon name="plus" />}
      </span>
      {node?.group === "task" && <Swatch name={node.name} />}
      {node && (
        <span class={node.group ? "cut group-name" : "cut"} title={node.name}>
          <Marked
            text={(search ? node.name : shortName(node.name)) || `[no ${node.group ?? "name"}]`}
            search={search}
          />
        </span>
      )}
      {node?.group && <span class="tag">{node.group}</span>}
      {node?.inlined === "yes" && <span class="tag">inlined</span>}
      {node?.inlined === "partly" && <span class="tag">partly inlined</span>}
      {leftOut && <span class="muted">{formatNumber(leftOut.count)} more</span>}
    </>
  );
}

function shareColumn(
  measure: "self" | "total",
  tree: Tree,
  state: TreeState,
  route: Route,
): Column {
  const isSize = measure === sizeColumn(state.view);
  const draw = ({ node, leftOut }: TreeRow) => {
    const share = node
      ? { amount: node[measure], percent: node[`${measure}_percent`] }
      : { amount: isSize ? (leftOut?.size ?? null) : null, percent: leftOut?.percent ?? 0 };
    return (
      <ShareCell
        share={{ ...share, whole: tree.whole, event: tree.event }}
        style={route}
        isTotal={!isSize}
      />
    );
  };
  const help = measure === "self" ? "In the function itself" : "With all that it calls";
  const title = capitalised(tree.event ? `${measure} ${tree.event}` : measure);
  return { id: `${measure}_s`, title, help, width: isSize ? 170 : 116, isNumber: true, draw };
}

/** A further column that the engine declares, such as spin time. */
function measureColumn(
  measure: Tree["measures"][number],
  place: number,
  tree: Tree,
  route: Route,
): Column {
  const { id, title, help, is_time } = measure;
  const draw = ({ node }: TreeRow) => {
    const amount = node?.measures[place];
    if (!amount) return null;
    if (!is_time) return <span title={formatNumber(amount)}>{formatCompact(amount)}</span>;
    return formatShare(
      { amount, percent: 0, whole: tree.whole },
      route.unit === "count" ? "count" : "time",
    );
  };
  return {
    id,
    title,
    help,
    width: Math.max(80, widthFor(title.length + SORT_MARK_CHARACTERS)),
    isNumber: true,
    draw,
  };
}

function keyColumn(key: string): Column {
  const draw = ({ node }: TreeRow) => {
    const value = node && !node.group ? (node.values[key] ?? "") : "";
    return (
      <span class="cut muted" title={value}>
        {key === "file" ? baseName(value) : value}
      </span>
    );
  };
  return { id: key, title: capitalised(key), width: key === "line" ? 60 : 140, draw };
}

const TITLES = {
  "top-down": "Function, and what it calls",
  "bottom-up": "Function, and who calls it",
  callers: "Callers",
  callees: "Callees",
};

/** Also gives the columns that the engine can sort by. */
export function treeColumns(tree: Tree, state: TreeState, route: Route) {
  const frame: Pick<TreeNode, "values"> = tree.nodes.find(({ group }) => !group) ?? { values: {} };
  const keys = Object.keys(frame.values);
  const nameKey = keys.includes("function") ? "function" : (keys[0] ?? "name");
  const name: Column = {
    id: nameKey,
    title: TITLES[state.view],
    width: 240,
    grow: 1,
    draw: (row) => <NameCell row={row} state={state} search={route.search} />,
  };
  const measures = { "bottom-up": ["self", "total"], callers: ["total"] } as const;
  const shown =
    state.view === "bottom-up" || state.view === "callers"
      ? measures[state.view]
      : (["total", "self"] as const);
  const columns = [
    ...shown.map((measure) => shareColumn(measure, tree, state, route)),
    name,
    ...tree.measures.map((measure, place) => measureColumn(measure, place, tree, route)),
    ...keys.filter((key) => key !== nameKey).map(keyColumn),
  ];
  return {
    columns,
    sortable: ["self_s", "total_s", ...tree.measures.map(({ id }) => id), ...keys],
  };
}
