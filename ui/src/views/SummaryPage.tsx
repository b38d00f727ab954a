import { useInfo } from "../api/info";
import { numberIn, reportRequest, textIn, type Report, type Section } from "../api/report";
import { useAnswer } from "../api/useAnswer";
import { Figures, type Figure } from "../charts/Figures";
import { Facts } from "../common/Facts";
import { formatDuration, formatNumber } from "../common/format";
import { Icon } from "../common/Icon";
import { Link } from "../common/Link";
import { Loaded } from "../common/Loaded";
import { NoSamples } from "../common/notices";
import { filteredBy, queryOptions } from "../state/filters";
import { hasCode, toSource } from "../state/links";
import { useRoute, type RouteChange } from "../state/route";
import { Card } from "../summary/Card";
import { ThreadUse, TopTasks, TopThreads } from "../summary/cards";
import { TopList } from "../summary/TopList";

/** Each is shown unless it is zero. */
const FIGURES = [
  { name: "elapsed_s", label: "Elapsed", to: { view: "timeline" } },
  { name: "cpu_s", label: "CPU time", to: { view: "top-down" } },
  { name: "effective_s", label: "Effective", to: { view: "bottom-up" } },
  { name: "spin_s", label: "Spin", to: { view: "hotspots", sort: "spin_s:desc" } },
  { name: "overhead_s", label: "Overhead", to: { view: "hotspots", sort: "overhead_s:desc" } },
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

function TopFunctions({ report }: { report: Report }) {
  const table = report.sections.find((section) =>
    section.table?.columns.includes("function"),
  )?.table;
  return (
    <Card title="Top functions" aside={<Link to={{ view: "bottom-up" }}>All functions</Link>}>
      {table ? (
        <TopList
          rows={table.rows}
          name="function"
          measure="self_s"
          aside={(row) => textIn(row, "module")}
          leadsTo={(row) => {
            const name = textIn(row, "function");
            return hasCode(name) ? toSource(name) : { view: "bottom-up", search: name };
          }}
        />
      ) : (
        <NoSamples />
      )}
    </Card>
  );
}

const FACT_DETAILS: Record<string, RouteChange> = {
  Stacks: { view: "top-down" },
  Paused: { view: "timeline" },
  Frames: { view: "frames" },
};

/** A label such as [kernel] is a row of the profile, which leads to the threads that have it. */
function detailOf(label: string): RouteChange | undefined {
  if (!label || hasCode(label)) return FACT_DETAILS[label];
  return { view: "hotspots", group: "thread", ...filteredBy(`function=${label}`) };
}

function FactCard({ section, warnings }: { section: Section; warnings: readonly string[] }) {
  return (
    <Card
      title={section.title ?? "The run"}
      aside={
        section.holds_warnings && (
          <Link to={{ view: "bottom-up", group: "module,function" }}>By module</Link>
        )
      }
    >
      {section.holds_warnings &&
        warnings.map((warning) => (
          <p key={warning} class="warning">
            <Icon name="warning" />
            {warning}
          </p>
        ))}
      <Facts
        facts={section.facts.map(({ label, text }) => {
          const to = detailOf(label ?? "");
          return [to ? <Link to={to}>{label}</Link> : label, text];
        })}
      />
    </Card>
  );
}

/** Commands to type next are for the terminal. */
const isForPage = ({ facts, holds_warnings }: Section) =>
  holds_warnings || facts.some(({ is_command }) => !is_command);

export function SummaryPage() {
  const answer = useAnswer(reportRequest("summary", { ...queryOptions(useRoute()), brief: "on" }));
  const { has } = useInfo();
  return (
    <Loaded answer={answer}>
      {(report) => (
        <div class="scrolls summary">
          <Figures figures={figuresOf(report)} />
          <div class="cards">
            <TopFunctions report={report} />
            {has.tasks && <TopTasks />}
            <TopThreads />
          </div>
          <div class="cards">
            <ThreadUse />
            {report.sections
              .filter(isForPage)
              .sort((a, b) => Number(b.holds_warnings) - Number(a.holds_warnings))
              .map((section) => (
                <FactCard key={section.title} section={section} warnings={report.warnings} />
              ))}
          </div>
        </div>
      )}
    </Loaded>
  );
}
