// How the result differs from the runs before it.
import { useMemo } from "preact/hooks";
import { useInfo } from "../api/info";
import { reportRequest } from "../api/report";
import { useAnswer } from "../api/useAnswer";
import { Button, Segments, Spacer, Toolbar } from "../common/controls";
import { Loaded } from "../common/Loaded";
import { Empty, Notice, Warnings } from "../common/notices";
import { CHANGE, treeOf } from "../flame/difference";
import { FlameGraph } from "../flame/FlameGraph";
import { GroupChooser } from "../grid/GroupChooser";
import { RowSearch, useReportRows } from "../grid/ReportGrid";
import { ReportList } from "../grid/ReportList";
import { queryOptions } from "../state/filters";
import { navigate, useRoute } from "../state/route";

const SHAPES = [
  ["", "Flame graph"],
  ["hotspots", "Table"],
  ["top-down", "Call tree"],
  ["tasks", "Tasks"],
] as const;
const WIDTHS = [
  ["", "Widths after"],
  ["on", "Widths before"],
] as const;
const LEAST_PERCENT = 0.05;

function Shapes() {
  return (
    <Segments
      label="Compare as"
      value={useRoute().shape}
      options={SHAPES}
      onChange={(shape) => navigate({ shape, group: "", sort: "", row: "", root: "" })}
    />
  );
}

function Flames() {
  const route = useRoute();
  const options = { compare: "on", "group-by": "function", "min-percent": LEAST_PERCENT };
  const answer = useAnswer(reportRequest("top-down", { ...queryOptions(route), ...options }));
  const side = route.inverted ? "before_s" : "after_s";
  const tree = useMemo(
    () => answer.value && treeOf(answer.value, side, route.root),
    [answer.value, side, route.root],
  );
  return (
    <>
      <Toolbar>
        <Shapes />
        <Segments
          label="Widths"
          value={route.inverted}
          options={WIDTHS}
          onChange={(inverted) => navigate({ inverted })}
        />
        <Button icon="fit" disabled={!route.root} onClick={() => navigate({ root: "", row: "" })}>
          Reset zoom
        </Button>
        <span class="cut">{answer.value?.title}</span>
        <Spacer />
        <span class="muted cut">Orange grew, blue shrank, grey is within the noise</span>
      </Toolbar>
      <Warnings warnings={answer.value?.warnings} />
      <Loaded answer={answer}>
        {() => tree && <FlameGraph tree={tree} view="top-down" decoration={CHANGE} />}
      </Loaded>
    </>
  );
}

function Table({ view }: { view: string }) {
  const rows = useReportRows(view, { compare: "on" });
  const usual = useInfo().views.find(({ name }) => name === view)?.default_keys ?? "";
  return (
    <>
      <Toolbar>
        <Shapes />
        <GroupChooser usual={usual} />
        <span class="cut">{rows.answer.value?.title}</span>
        <Spacer />
        <RowSearch rows={rows} />
      </Toolbar>
      <ReportList
        label="Changes"
        rows={rows}
        empty={<Empty title="No rows">Neither side holds anything for this view.</Empty>}
      />
    </>
  );
}

export function ComparePage() {
  const { shape } = useRoute();
  if (!useInfo().has.comparison)
    return <Notice title="Nothing to compare with">Run: hotspur diff BEFORE AFTER --view</Notice>;
  return shape ? <Table key={shape} view={shape} /> : <Flames />;
}
