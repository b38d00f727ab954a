// Any view of the engine that has no page of its own.
import { useInfo, type Info } from "../api/info";
import { Spacer, Toolbar } from "../common/controls";
import { FunctionChooser, useFunctionChoice } from "../common/FunctionChooser";
import { Empty, Notice } from "../common/notices";
import { UnitControls } from "../grid/cells";
import { GroupChooser } from "../grid/GroupChooser";
import { RowSearch, useReportRows } from "../grid/ReportGrid";
import { ReportList } from "../grid/ReportList";

function Table({ view }: { view: Info["views"][number] }) {
  const choice = useFunctionChoice(view.needs_function).value;
  const rows = useReportRows(view.name, { function: view.needs_function ? choice?.name : "" });
  const report = rows.answer.value;
  return (
    <>
      <Toolbar>
        {view.needs_function && choice && <FunctionChooser choice={choice} />}
        {view.default_keys !== null && <GroupChooser usual={view.default_keys} />}
        <span class="muted cut">{view.summary}</span>
        <Spacer />
        <RowSearch rows={rows} />
        {report?.layout.some(({ kind }) => kind === "share") && <UnitControls />}
      </Toolbar>
      <ReportList
        label={view.name}
        rows={rows}
        empty={<Empty title="No rows">The result holds nothing for this view.</Empty>}
      />
    </>
  );
}

export function ReportPage({ name }: { name: string }) {
  const view = useInfo().views.find((one) => one.name === name);
  if (!view) return <Notice title="No such view">Choose one of the tabs above.</Notice>;
  return <Table view={view} />;
}
