// The first rows of a report, each a link to its detail.
import { numberIn, textIn, type Report, type ReportRow } from "../api/report";
import { formatAmount, formatCompact, formatPercent } from "../common/format";
import { Link } from "../common/Link";
import { shortName } from "../common/names";
import { Swatch } from "../grid/cells";
import type { RouteChange } from "../state/route";

interface Props {
  report: Pick<Report, "rows" | "event">;
  /** The ids of the columns that name a row, and that follow the name. */
  name: string;
  aside?: string;
  leadsTo: (row: ReportRow) => RouteChange;
}

export function TopList({ report: { rows, event }, name, aside = "", leadsTo }: Props) {
  // Samples rank by their share of the self time, and tasks by their whole duration.
  const hasShares = rows[0]?.percent?.self_s !== undefined;
  const amountOf = (row: ReportRow) =>
    numberIn(row, event ?? (hasShares ? "self_s" : "total_s")) ?? 0;
  const most = Math.max(...rows.map(amountOf)) || 1;
  return (
    <div class="top-list">
      {rows.map((row, index) => (
        <Link key={index} class="top-row" to={leadsTo(row)} title={textIn(row, name)}>
          <span class="cell">
            {name === "task" && <Swatch name={textIn(row, name)} />}
            <span class="cut top-name">{shortName(textIn(row, name))}</span>
            <span class="cut muted top-aside">{textIn(row, aside)}</span>
          </span>
          <span class="cell">
            <span class="bar">
              <span style={{ width: `${(100 * amountOf(row)) / most}%` }} />
            </span>
          </span>
          <span class="cell number">{formatAmount(amountOf(row), event)}</span>
          <span class="cell number muted">
            {hasShares
              ? formatPercent(row.percent?.self_s ?? 0)
              : `× ${formatCompact(numberIn(row, "count") ?? 0)}`}
          </span>
        </Link>
      ))}
    </div>
  );
}
