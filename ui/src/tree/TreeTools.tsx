import { functionOf } from "../api/tree";
import { Button, Spacer } from "../common/controls";
import { formatPercent } from "../common/format";
import { FunctionLinks } from "../common/FunctionLinks";
import { useKeys } from "../common/keys";
import { SearchBox } from "../common/SearchBox";
import { UnitControls } from "../grid/cells";
import { nextMatch } from "../grid/ReportGrid";
import type { TreeState } from "./useTree";

/** The part of a toolbar that every tree has. */
export function TreeTools({ state }: { state: TreeState }) {
  const { rows, selected, answer } = state;
  useKeys({ h: state.expandHotPath });
  const onStep = (step: 1 | -1) => {
    const matches = rows.flatMap(({ node }, index) => (node?.is_match ? [index] : []));
    const match = rows[nextMatch(matches, selected, step) ?? -1];
    if (match) state.select(match.path);
  };
  const matched = answer.value?.matched;
  return (
    <>
      <Button icon="flame" title="Expand the hot path (h)" onClick={state.expandHotPath}>
        Hot path
      </Button>
      <FunctionLinks name={functionOf(state.row?.node)} />
      <Spacer />
      <SearchBox
        outcome={matched ? `${formatPercent(matched.percent)} match` : ""}
        onStep={onStep}
      />
      <UnitControls hasCounts />
    </>
  );
}
