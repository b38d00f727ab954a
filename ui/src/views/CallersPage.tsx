// One function, between the tree of its callers and that of its callees.
import { numberIn, reportRequest } from "../api/report";
import { USUAL_KEYS } from "../api/tree";
import { useAnswer } from "../api/useAnswer";
import { Toolbar } from "../common/controls";
import { formatAmount, formatPercent } from "../common/format";
import { FunctionChooser, useFunctionChoice, type FunctionChoice } from "../common/FunctionChooser";
import { Link } from "../common/Link";
import { Loaded } from "../common/Loaded";
import { NoSamples, Notice, Warnings } from "../common/notices";
import { Split } from "../common/Split";
import { GroupChooser } from "../grid/GroupChooser";
import { queryOptions } from "../state/filters";
import { toCallers, toSource } from "../state/links";
import { useRoute } from "../state/route";
import { StackPane } from "../tree/StackPane";
import { TreeGrid } from "../tree/TreeGrid";
import { TreeTools } from "../tree/TreeTools";
import { useTree, type TreeState } from "../tree/useTree";

function Side({ state }: { state: TreeState }) {
  const { search } = useRoute();
  return (
    <Loaded answer={state.answer}>
      {(tree) =>
        tree.nodes.length > 0 ? (
          <TreeGrid tree={tree} state={state} leadsTo={toCallers} />
        ) : (
          <Notice title={`No ${state.view}`}>
            {search ? "None matches the search." : "No sample shows any."}
          </Notice>
        )
      }
    </Loaded>
  );
}

function Subject({ name }: { name: string }) {
  const options = { ...queryOptions(useRoute()), function: name, "group-by": "function" };
  const report = useAnswer(reportRequest("callers", options)).value;
  const event = report?.event ?? null;
  const self = report?.rows.find(({ cells }) => cells.role === "self");
  return (
    <div class="subject">
      <Link class="cut" title="Open its source" to={toSource(name)}>
        {name}
      </Link>
      {self && (
        <span class="muted">
          {formatAmount(numberIn(self, event ?? "total_s") ?? 0, event)} in total,{" "}
          {formatPercent(self.percent?.total_s ?? 0)} of the {event ?? "CPU time"}
        </span>
      )}
    </div>
  );
}

function Around({ choice }: { choice: FunctionChoice }) {
  const callers = useTree("callers", choice.name);
  const callees = useTree("callees", choice.name);
  const active = callees.row ? callees : callers;
  const lower = (
    <>
      <Subject name={choice.name} />
      <Side state={callees} />
    </>
  );
  return (
    <>
      <Toolbar>
        <FunctionChooser choice={choice} />
        <GroupChooser usual={USUAL_KEYS} />
        <TreeTools state={active} />
      </Toolbar>
      <Warnings warnings={callers.answer.value?.warnings} />
      <Split
        direction="row"
        share={0.27}
        first={
          <Split direction="column" share={0.56} first={<Side state={callers} />} second={lower} />
        }
        second={<StackPane state={active} />}
      />
    </>
  );
}

export function CallersPage() {
  return (
    <Loaded answer={useFunctionChoice()}>
      {(choice) => (choice.name ? <Around choice={choice} /> : <NoSamples />)}
    </Loaded>
  );
}
