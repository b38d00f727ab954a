import { functionOf, treeRequest, USUAL_KEYS } from "../api/tree";
import { useAnswer } from "../api/useAnswer";
import { Button, Segments, Spacer, Toolbar } from "../common/controls";
import { formatPercent } from "../common/format";
import { FunctionLinks } from "../common/FunctionLinks";
import { useKeys } from "../common/keys";
import { Loaded } from "../common/Loaded";
import { NoSamples, Warnings } from "../common/notices";
import { SearchBox } from "../common/SearchBox";
import { FlameGraph } from "../flame/FlameGraph";
import { GroupChooser } from "../grid/GroupChooser";
import { queryOptions } from "../state/filters";
import { navigate, useRoute } from "../state/route";
import { rowsOf } from "../tree/rows";

const DIRECTIONS = [
  ["", "From the roots"],
  ["on", "Inverted"],
] as const;
const CHILD_LIMIT = 2000;
/** Inverted, every rare function would be a hair that hangs to the bottom. */
const LEAST_INVERTED_PERCENT = 0.2;

function Flames({ view }: { view: "bottom-up" | "top-down" }) {
  const route = useRoute();
  const answer = useAnswer(
    treeRequest({
      ...queryOptions(route),
      view,
      "group-by": route.group,
      path: route.root,
      expand: "all",
      limit: CHILD_LIMIT,
      "min-percent": view === "bottom-up" ? LEAST_INVERTED_PERCENT : undefined,
      search: route.search,
    }),
  );
  const tree = answer.value;
  const selected = tree && rowsOf(tree, route.root).find(({ path }) => path === route.row)?.node;
  const invert = (inverted: string) => navigate({ inverted, root: "", row: "" });
  useKeys({ i: () => invert(route.inverted ? "" : "on") });
  return (
    <>
      <Toolbar>
        <GroupChooser usual={USUAL_KEYS} />
        <Segments
          label="Direction (i)"
          value={route.inverted}
          options={DIRECTIONS}
          onChange={invert}
        />
        <Button icon="fit" disabled={!route.root} onClick={() => navigate({ root: "", row: "" })}>
          Reset zoom
        </Button>
        <FunctionLinks name={functionOf(selected ?? tree?.trail.at(-1))} />
        <Spacer />
        <SearchBox outcome={tree?.matched ? `${formatPercent(tree.matched.percent)} match` : ""} />
      </Toolbar>
      <Warnings warnings={tree?.warnings} />
      <Loaded answer={answer}>
        {(loaded) => (loaded.whole > 0 ? <FlameGraph tree={loaded} view={view} /> : <NoSamples />)}
      </Loaded>
    </>
  );
}

export function FlamePage() {
  const view = useRoute().inverted ? "bottom-up" : "top-down";
  return <Flames key={view} view={view} />;
}
