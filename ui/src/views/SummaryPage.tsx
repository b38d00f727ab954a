import { useInfo } from "../api/info";
import { numberIn, reportRequest, type Report, type Section } from "../api/report";
import { useAnswer } from "../api/useAnswer";
import { Figures, type Figure } from "../charts/Figures";
import { formatDuration, formatNumber } from "../common/format";
import { Loading } from "../common/Loaded";
import { Failure, NoSamples } from "../common/notices";
import { queryOptions } from "../state/filters";
import { useRoute } from "../state/route";
import { Card } from "../summary/Card";
import { ThreadUse, TopThreads } from "../summary/cards";
import { FactCard, TableCard } from "../summary/sections";

/** Each is shown unless it is zero. */
const FIGURES = [
  { name: "elapsed_s", label: "Elapsed", to: { view: "timeline" } },
  { name: "cpu_s", label: "CPU time", to: { view: "top-down" } },
  { name: "effective_s", label: "Effective", to: { view: "bottom-up" } },
  { name: "spin_s", label: "Spin", to: { view: "hotspots", sort: "spin_s:desc" } },
  { name: "overhead_s", label: "Overhead", to: { view: "hotspots", sort: "overhead_s:desc" } },
  { name: "wait_s", label: "Blocked", to: { view: "waits" } },
  { name: "ready_s", label: "Ready", to: { view: "threads" } },
  { name: "samples", label: "Samples", to: { view: "flame" } },
  { name: "threads", label: "Threads", to: { view: "hotspots", group: "thread" } },
  { name: "processes", label: "Processes", to: { view: "hotspots", group: "process" } },
];

function figuresOf({ rows }: Report): Figure[] {
  return FIGURES.flatMap(({ name, label, to }) => {
    const value = numberIn(
      rows.find(({ cells }) => cells.name === name),
      "value",
    );
    const format = name.endsWith("_s") ? formatDuration : formatNumber;
    return value ? [{ label, to, value: format(value) }] : [];
  });
}

/** Commands to type next are for the terminal. */
const hasFacts = ({ facts, holds_warnings }: Section) =>
  holds_warnings || (facts.length > 0 && facts.every(({ is_command }) => !is_command));

const trustFirst = (a: Section, b: Section) => Number(b.holds_warnings) - Number(a.holds_warnings);

/** Every card asks at once, and shows its numbers as soon as they are there. */
export function SummaryPage() {
  const answer = useAnswer(reportRequest("summary", { ...queryOptions(useRoute()), brief: "on" }));
  const report = answer.value;
  const hasTime = useInfo().has_time;
  if (answer.error !== undefined) return <Failure message={answer.error} />;
  return (
    <div class="scrolls summary">
      <Figures figures={report ? figuresOf(report) : []} />
      <div class="cards">
        {report ? (
          report.sections.map(
            ({ title, table }) =>
              table && <TableCard key={title} title={title ?? ""} table={table} />,
          )
        ) : (
          <Card title="Top functions">
            <Loading />
          </Card>
        )}
        {hasTime && report?.whole_s === 0 ? <NoSamples /> : <TopThreads key="threads" />}
      </div>
      <div class="cards">
        {hasTime && <ThreadUse />}
        {report?.sections
          .filter(hasFacts)
          .sort(trustFirst)
          .map((section) => (
            <FactCard key={section.title} section={section} report={report} />
          ))}
      </div>
    </div>
  );
}
