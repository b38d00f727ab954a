// The statistics and the histogram of some tasks' or frames' durations.
import { histogramRequest, type Histogram } from "../api/timeline";
import { useAnswer } from "../api/useAnswer";
import { Button, Spacer } from "../common/controls";
import { formatDuration, formatNumber, formatPercent } from "../common/format";
import { Link } from "../common/Link";
import { Loaded } from "../common/Loaded";
import { Pane } from "../common/Pane";
import { filtersWith } from "../state/filters";
import { toInstance } from "../state/links";
import { navigate } from "../state/route";
import { useViewOptions } from "../state/useViewOptions";
import { Figures } from "./Figures";

type Slowest = NonNullable<Histogram["slowest"]>;

const linkOf = ({ id, start_s, duration_s }: Slowest) => toInstance(id, start_s, duration_s);
const AXIS_LABEL_COUNT = 5;

/** Heights go by the square root, so that the rare slow ones can be seen and clicked. */
function Bins({ bins, p99_s }: Histogram) {
  const most = Math.max(...bins.map(({ count }) => count));
  const edges = [...bins.map(({ from_s }) => from_s), bins.at(-1)?.to_s ?? 0];
  const labelCount = Math.min(AXIS_LABEL_COUNT, edges.length);
  const labels = Array.from({ length: labelCount }, (_, i) =>
    formatDuration(edges[Math.round((i * bins.length) / (labelCount - 1))] ?? 0),
  );
  return (
    <div class="histogram">
      <div class="bins">
        {bins.map(({ from_s, to_s, count, percent, slowest }) => {
          if (!slowest) return <span class="bin" />;
          const span = `${formatDuration(from_s)} to ${formatDuration(to_s)}`;
          const title = `${span}: ${formatNumber(count)} (${formatPercent(percent)})`;
          return (
            <Link class={to_s > p99_s ? "bin is-slow" : "bin"} title={title} to={linkOf(slowest)}>
              <span style={{ height: `${100 * Math.sqrt(count / most)}%` }} />
            </Link>
          );
        })}
      </div>
      <div class="axis muted">
        {labels.map((label) => (
          <span>{label}</span>
        ))}
      </div>
    </div>
  );
}

function captionOf({ bins, count, max_s }: Histogram): string {
  if (bins.length > 1) return "Click a bar for its slowest instance. Heights are square roots.";
  if (count === 0) return "None of them ended.";
  return `${count === 1 ? "It ran once, for" : "Each took"} ${formatDuration(max_s)}.`;
}

interface Props {
  of: "tasks" | "frames";
  title: string;
  /** What picks them, on top of the route's filters. */
  filter: string[];
}

export function Durations({ of, title, filter }: Props) {
  const usable = useViewOptions(of).options;
  const options = { ...usable, of, filter: filtersWith(usable.filter, filter) };
  const answer = useAnswer(histogramRequest(options), true);
  const slowest = answer.value?.slowest;
  const aside = (
    <>
      <Spacer />
      {slowest && <Button onClick={() => navigate(linkOf(slowest))}>Go to the slowest</Button>}
    </>
  );
  return (
    <Pane title={title} aside={aside}>
      <Loaded answer={answer}>
        {(histogram) => (
          <div class="scrolls durations">
            <Figures
              figures={[
                { label: "Count", value: formatNumber(histogram.count) },
                { label: "Min", value: formatDuration(histogram.min_s) },
                { label: "Median", value: formatDuration(histogram.p50_s) },
                { label: "99%", value: formatDuration(histogram.p99_s) },
                { label: "Max", value: formatDuration(histogram.max_s) },
              ]}
            />
            {histogram.bins.length > 1 && <Bins {...histogram} />}
            <p class="muted">{captionOf(histogram)}</p>
          </div>
        )}
      </Loaded>
    </Pane>
  );
}
