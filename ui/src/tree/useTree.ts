// One call tree's rows, with its open nodes and its selection kept in the route.
import { useMemo, useState } from "preact/hooks";
import { ask } from "../api/client";
import { treeRequest, type TreeView } from "../api/tree";
import { useAnswer } from "../api/useAnswer";
import { queryOptions } from "../state/filters";
import { amend, useRoute } from "../state/route";
import { isWithin, parentPath, withClosed, withOpened } from "./paths";
import { rowsOf, type TreeRow } from "./rows";

const FIRST_CHILD_LIMIT = 200;
const MATCH_LIMIT = 20_000;
const LEAST_HOT_PERCENT = 3;

export type TreeState = ReturnType<typeof useTree>;

/** The callers and callees of the function `name` share the route, so their paths have a prefix. */
export function useTree(view: TreeView, name = "") {
  const route = useRoute();
  const [limit, setLimit] = useState(FIRST_CHILD_LIMIT);
  // A search opens nodes by itself, so those that the user closes again are hidden here.
  const [closed, setClosed] = useState({ search: "", paths: [] as string[] });
  const hidden = closed.search === route.search ? closed.paths : [];
  const prefix = name ? `${view}:` : "";
  const isOwn = (path: string) => path.startsWith(prefix);
  const open = route.open.filter(isOwn).map((path) => path.slice(prefix.length));
  const query = { ...queryOptions(route), view, function: name, "group-by": route.group };
  const answer = useAnswer(
    treeRequest({
      ...query,
      open,
      limit: route.search ? MATCH_LIMIT : limit,
      sort: route.sort,
      search: route.search,
      expand: route.search ? "matches" : undefined,
      unit: route.unit === "count" ? "samples" : undefined,
    }),
  );
  const allRows = useMemo(() => (answer.value ? rowsOf(answer.value) : []), [answer.value]);
  const rows = allRows.filter(({ path, leftOut }) =>
    leftOut ? !route.search : !hidden.some((top) => isWithin(parentPath(path), top)),
  );
  const found = rows.findIndex(({ path }) => prefix + path === route.row);
  const isActive = route.row ? isOwn(route.row) : view !== "callees";
  const selected = isActive && rows.length > 0 ? Math.max(0, found) : -1;

  const select = (path: string, opened = open) => {
    const others = route.open.filter((other) => !isOwn(other));
    amend({ row: prefix + path, open: [...others, ...opened.map((one) => prefix + one)] });
  };
  const isOpen = ({ node, path }: TreeRow) => Boolean(node?.is_open) && !hidden.includes(path);
  const toggle = (row: TreeRow) => {
    if (row.leftOut) setLimit(limit * 5);
    if (!row.node?.has_children) return;
    const others = hidden.filter((path) => path !== row.path);
    if (route.search)
      setClosed({ search: route.search, paths: isOpen(row) ? [...others, row.path] : others });
    select(row.path, (isOpen(row) ? withClosed : withOpened)(open, row.path));
  };
  const expandHotPath = () => {
    const path = rows[selected]?.node && found >= 0 ? rows[selected].path : "";
    ask(treeRequest({ ...query, path, expand: "hot", "min-percent": LEAST_HOT_PERCENT })).then(
      (tree) => {
        const end = rowsOf(tree, path).findLast(({ node }) => node?.is_hot);
        if (end) select(end.path, withOpened(open, parentPath(end.path)));
      },
      // The grid's own request meets the same failure, and shows it.
      () => undefined,
    );
  };
  const row = rows[selected];
  return { view, query, answer, rows, row, selected, select, isOpen, toggle, expandHotPath };
}
