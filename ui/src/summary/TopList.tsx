// The first rows of a report, each a link to its detail.
import { numberIn, textIn, type ReportRow } from "../api/report";
import { formatDuration, formatPercent } from "../common/format";
import { Link } from "../common/Link";
import { shortName } from "../common/names";
import { Swatch } from "../grid/cells";
import type { RouteChange } from "../state/route";

interface Props {
  rows: readonly ReportRow[];
  /** The ids of the columns that name a row, and that rank it. */
  name: string;
  measure: string;
  aside: (row: ReportRow) => string;
  leadsTo: (row: ReportRow, index: number) => RouteChange;
}

export function TopList({ rows, name, measure, aside, leadsTo }: Props) {
  const secondsOf = (row: ReportRow) => numberIn(row, measure) ?? 0;
  const most = Math.max(...rows.map(secondsOf)) || 1;
  return (
    <div class="top-list">
      {rows.map((row, index) => {
        const percent = row.percent?.[measure];
        return (
          <Link key={index} class="top-row" to={leadsTo(row, index)} title={textIn(row, name)}>
            <span class="cell">
              {name === "task" && <Swatch name={textIn(row, name)} />}
              <span class="cut top-name">{shortName(textIn(row, name))}</span>
              <span class="cut muted top-aside">{aside(row)}</span>
            </span>
            <span class="cell">
              <span class="bar">
                <span style={{ width: `${(100 * secondsOf(row)) / most}%` }} />
              </span>
            </span>
            <span class="cell number">{formatDuration(secondsOf(row))}</span>
            {percent !== undefined && (
              <span class="cell number muted">{formatPercent(percent)}</span>
            )}
          </Link>
        );
      })}
    </div>
  );
}
