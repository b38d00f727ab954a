// The sections of the engine's summary, as cards.
import { textIn, type Report, type ReportRow, type Section } from "../api/report";
import { Facts, type Fact } from "../common/Facts";
import { Icon } from "../common/Icon";
import { Link } from "../common/Link";
import { cellText } from "../grid/reportColumns";
import { filteredBy } from "../state/filters";
import { hasCode, toAccess, toSource } from "../state/links";
import type { RouteChange } from "../state/route";
import { Card } from "./Card";
import { TopList } from "./TopList";

function toFunction(row: ReportRow): RouteChange {
  const name = textIn(row, "function");
  return hasCode(name) ? toSource(name) : { view: "bottom-up", search: name };
}

const toSamplesOf =
  (key: string) =>
  (row: ReportRow): RouteChange => ({
    view: "bottom-up",
    ...filteredBy(`${key}=${textIn(row, key)}`),
  });

/** Rankings, by their first column. */
const RANKINGS = [
  {
    name: "function",
    aside: "module",
    leadsTo: toFunction,
    all: { view: "bottom-up" },
    label: "All functions",
  },
  {
    name: "task",
    aside: "domain",
    leadsTo: toSamplesOf("task"),
    all: { view: "tasks" },
    label: "All tasks",
  },
  {
    name: "kind",
    aside: "place",
    leadsTo: toAccess,
    all: { view: "hazards" },
    label: "All hazards",
  },
  {
    name: "program",
    aside: "",
    leadsTo: toSamplesOf("program"),
    all: { view: "hotspots", group: "program" },
    label: "All programs",
  },
];

function PlainTable({ table: { layout, rows } }: { table: Report }) {
  const columns = layout.filter(({ is_detail }) => !is_detail);
  return (
    <table class="plain-table">
      <tr>
        {columns.map(({ id, title }) => (
          <th key={id}>{title}</th>
        ))}
      </tr>
      {rows.map((row, index) => (
        <tr key={index}>
          {columns.map((column) => (
            <td key={column.id}>{cellText(column, row.cells[column.id])}</td>
          ))}
        </tr>
      ))}
    </table>
  );
}

/** The views that hold the whole of a table, by a column that only they have. */
const WHOLE_TABLES = [
  { column: "holder", view: "locks" },
  { column: "reason", view: "waits" },
  { column: "functions", view: "serial" },
];

export function TableCard({ title, table }: { title: string; table: Report }) {
  const whole = WHOLE_TABLES.find(({ column }) => table.columns.includes(column));
  if (whole)
    return (
      <Card title={title} aside={<Link to={{ view: whole.view }}>Show all</Link>}>
        <PlainTable table={table} />
      </Card>
    );
  const ranking = RANKINGS.find(({ name }) => name === table.columns[0]);
  if (!ranking) {
    const aside = title.startsWith("Frames") && <Link to={{ view: "frames" }}>All frames</Link>;
    return (
      <Card title={title} aside={aside}>
        <PlainTable table={table} />
      </Card>
    );
  }
  const { name, aside, leadsTo, all, label } = ranking;
  return (
    <Card
      title={table.event ? `${title}, by ${table.event}` : title}
      aside={<Link to={all}>{label}</Link>}
    >
      <TopList report={table} name={name} aside={aside} leadsTo={leadsTo} />
    </Card>
  );
}

const FACT_DETAILS: Partial<Record<string, RouteChange>> = {
  Stacks: { view: "top-down" },
  Paused: { view: "timeline" },
};

/** A label such as [kernel] is a row of the profile, which leads to the threads that have it. */
function factOf(label: string, text: string): Fact {
  const to = hasCode(label)
    ? FACT_DETAILS[label]
    : { view: "hotspots", group: "thread", ...filteredBy(`function=${label}`) };
  return [to ? <Link to={to}>{label}</Link> : label, text];
}

function Warning({ text, report }: { text: string; report: Report }) {
  const lead = report.leads.find(({ warning }) => warning === text);
  const to = lead && {
    view: lead.view,
    group: lead.group_by,
    search: lead.search,
    ...(lead.filter && filteredBy(lead.filter)),
  };
  return (
    <p class="warning">
      <Icon name="warning" />
      <span>{text}</span>
      {to && <Link to={to}>Show</Link>}
    </p>
  );
}

export function FactCard({ section, report }: { section: Section; report: Report }) {
  const { title, facts, holds_warnings } = section;
  return (
    <Card title={title ?? "The run"}>
      {holds_warnings &&
        report.warnings.map((text) => <Warning key={text} text={text} report={report} />)}
      <Facts facts={facts.flatMap(({ label, text }) => (label ? [factOf(label, text)] : []))} />
      {facts.map(({ label, text }) => !label && <p key={text}>{text}</p>)}
    </Card>
  );
}
