import { textIn, type Report, type ReportRow } from "../api/report";
import { Durations } from "../charts/Durations";
import { Button, Spacer, Toolbar } from "../common/controls";
import { Empty } from "../common/notices";
import { GroupChooser } from "../grid/GroupChooser";
import { RowSearch, useReportRows } from "../grid/ReportGrid";
import { ReportList } from "../grid/ReportList";
import { filteredBy } from "../state/filters";
import { navigate } from "../state/route";

const keysOf = (report: Report | undefined, row: ReportRow | undefined) =>
  (report?.layout ?? [])
    .filter(({ is_key }) => is_key)
    .map(({ id }) => ({ id, value: textIn(row, id) }));

export function TasksPage() {
  const rows = useReportRows("tasks");
  const keys = keysOf(rows.answer.value, rows.rows[rows.selected]);
  const filters = keys.map(({ id, value }) => `${id}=${value}`);
  // A filter on `task` would take in the tasks nested in this one.
  const ownFilters = filters.map((filter) => filter.replace(/^task=/, "own_task="));
  const showSamples = () => navigate({ view: "bottom-up", ...filteredBy(...filters.slice(0, 1)) });
  const showInstances = () =>
    navigate({
      view: "instances",
      sort: "duration_s:desc",
      ...filteredBy(...ownFilters.slice(0, 1)),
    });
  return (
    <>
      <Toolbar>
        <GroupChooser usual="task,domain" />
        <div class="segments">
          <Button
            title="Where its CPU time goes"
            disabled={rows.selected < 0}
            onClick={showSamples}
          >
            Hot functions
          </Button>
          <Button
            title="Each instance, the slowest first"
            disabled={rows.selected < 0}
            onClick={showInstances}
          >
            Instances
          </Button>
        </div>
        <Spacer />
        <RowSearch rows={rows} />
      </Toolbar>
      <ReportList
        label="Tasks"
        rows={rows}
        usualOrder="total_s:desc"
        detail={<Durations of="tasks" title={keys[0]?.value || "Durations"} filter={ownFilters} />}
        empty={
          <Empty title="No tasks">
            Name the work that your program does with <code>HOTSPUR_ZONE("name")</code> from{" "}
            <code>hotspur/annotate.h</code>, or with Intel's ITT API, and record again.
          </Empty>
        }
      />
    </>
  );
}
