// Bottom-up and top-down.
import { USUAL_KEYS } from "../api/tree";
import { Toolbar } from "../common/controls";
import { Loaded } from "../common/Loaded";
import { NoSamples, Notice, Warnings } from "../common/notices";
import { Split } from "../common/Split";
import { GroupChooser } from "../grid/GroupChooser";
import { useRoute } from "../state/route";
import { StackPane } from "../tree/StackPane";
import { TreeGrid } from "../tree/TreeGrid";
import { TreeTools } from "../tree/TreeTools";
import { useTree } from "../tree/useTree";

export function TreePage({ view }: { view: "bottom-up" | "top-down" }) {
  const { search } = useRoute();
  const state = useTree(view);

  const empty = search ? (
    <Notice title="No match">No name here contains “{search}”.</Notice>
  ) : (
    <NoSamples />
  );
  return (
    <>
      <Toolbar>
        <GroupChooser usual={USUAL_KEYS} />
        <TreeTools state={state} />
      </Toolbar>
      <Warnings warnings={state.answer.value?.warnings} />
      <Loaded answer={state.answer}>
        {(tree) =>
          tree.nodes.length === 0 ? (
            empty
          ) : (
            <Split
              direction="row"
              share={0.27}
              first={<TreeGrid tree={tree} state={state} />}
              second={<StackPane state={state} />}
            />
          )
        }
      </Loaded>
    </>
  );
}
