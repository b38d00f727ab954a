// The summary's cards that ask for their own numbers.
import { useRef } from "preact/hooks";
import { reportRequest, textIn } from "../api/report";
import { ALL_TRACK, timelineRequest } from "../api/timeline";
import { useAnswer } from "../api/useAnswer";
import { Canvas, type Surface } from "../canvas/Canvas";
import { fillBox } from "../canvas/shapes";
import { Link } from "../common/Link";
import { Loaded } from "../common/Loaded";
import { useSize } from "../common/useSize";
import { filteredBy, queryOptions } from "../state/filters";
import { useRoute } from "../state/route";
import { coresOf, CPU_CLASSES, drawCpu } from "../timeline/plots";
import { drawRuler } from "../timeline/ruler";
import { Legend } from "../timeline/TimelineTools";
import { Card } from "./Card";
import { TopList } from "./TopList";

const TOP_COUNT = 6;
const CHART_PX = 84;
const RULER_PX = 18;
const PIXELS_PER_VALUE = 4;

export function TopThreads() {
  const options = {
    ...queryOptions(useRoute()),
    time: "cpu",
    "group-by": "thread",
    limit: TOP_COUNT,
  };
  const all = <Link to={{ view: "bottom-up", group: "thread,function,module" }}>By thread</Link>;
  return (
    <Card title="Top threads" aside={all}>
      <Loaded answer={useAnswer(reportRequest("hotspots", options))}>
        {(report) => (
          <TopList
            report={report}
            name="thread"

            leadsTo={(row) => ({
              view: "bottom-up",
              ...filteredBy(`thread=${textIn(row, "thread")}`),
            })}
          />
        )}
      </Loaded>
    </Card>
  );
}

export function ThreadUse() {
  const route = useRoute();
  const ref = useRef<HTMLDivElement>(null);
  const { width } = useSize(ref);
  const options = {
    ...queryOptions(route),
    tracks: ALL_TRACK,
    width: Math.ceil(width / PIXELS_PER_VALUE),
  };
  const data = useAnswer(width > 0 ? timelineRequest(options) : null).value;
  const cpu = data?.tracks[0]?.cpu;
  const drawPlot = (surface: Surface) => {
    if (!cpu) return;
    const { context, palette } = surface;
    const cores = coresOf(cpu);
    const box = { x: 0, y: 16, width, height: CHART_PX - 16 };
    drawCpu(surface, cpu, box, cores);
    fillBox(surface, { ...box, height: 1 }, palette.line);
    context.fillStyle = palette.muted;
    context.fillText(cores === 1 ? "1 thread running" : `${cores} threads running`, 0, 8);
  };
  const drawScale = (surface: Surface) => {
    if (data) drawRuler(surface, { view: { fromS: data.from_s, toS: data.to_s }, width });
  };
  return (
    <Card title="Thread use over time" aside={<Legend names={CPU_CLASSES} />}>
      <div ref={ref} class="thread-use">
        <Link to={{ view: "timeline" }} title="Open the timeline">
          <Canvas width={width} height={CHART_PX} draw={drawPlot} />
          <Canvas width={width} height={RULER_PX} draw={drawScale} />
        </Link>
      </div>
    </Card>
  );
}
