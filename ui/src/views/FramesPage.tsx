import { reportRequest, textIn } from "../api/report";
import { useAnswer } from "../api/useAnswer";
import { Durations } from "../charts/Durations";
import { Loaded } from "../common/Loaded";
import { Empty, Notice } from "../common/notices";
import { Pane } from "../common/Pane";
import { Split } from "../common/Split";
import { useReportRows } from "../grid/ReportGrid";
import { ReportList } from "../grid/ReportList";
import { SmallGrid } from "../grid/SmallGrid";
import { filtersWith, queryOptions } from "../state/filters";
import { useRoute } from "../state/route";

const SLOWEST_FIRST = "duration_s:desc";
const HITCH_COUNT = 100;

function Hitches({ filter }: { filter: string[] }) {
  const route = useRoute();
  const options = { ...queryOptions(route), filter: filtersWith(route.filter, filter) };
  return (
    <Pane title="What takes longer in the slowest 1%">
      <Loaded answer={useAnswer(reportRequest("hitches", { ...options, limit: HITCH_COUNT }))}>
        {(report) =>
          report.rows.length > 0 ? (
            <SmallGrid
              label="Hitches"
              report={report}
              ids={["function", "slow_s", "usual_s", "delta_s", "total_delta_s"]}
            />
          ) : (
            <Notice title="Nothing stands out">{report.warnings.join(" ")}</Notice>
          )
        }
      </Loaded>
    </Pane>
  );
}

export function FramesPage() {
  const { sort } = useRoute();
  const rows = useReportRows("frames", { sort: sort || SLOWEST_FIRST });
  const domain = textIn(rows.rows[rows.selected], "domain");
  const filter = [`domain=${domain}`];
  const analysis = (
    <Split
      direction="row"
      share={0.55}
      first={<Durations of="frames" title={`Frames of ${domain}`} filter={filter} />}
      second={<Hitches filter={filter} />}
    />
  );
  return (
    <ReportList
      label="Frames"
      rows={rows}
      usualOrder={SLOWEST_FIRST}
      detail={analysis}
      detailShare={0.72}
      empty={
        <Empty title="No frames">
          Call <code>HOTSPUR_FRAME("name")</code> from <code>hotspur/annotate.h</code> once in each
          round of your main loop, or use ITT's frames, and record again.
        </Empty>
      }
    />
  );
}
