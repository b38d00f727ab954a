// The body of a page that lists a report: its warnings, its grid, and the selected row's detail.
import type { ComponentChildren } from "preact";
import { Loaded } from "../common/Loaded";
import { Warnings } from "../common/notices";
import { Split } from "../common/Split";
import { ReportGrid, type ReportRows } from "./ReportGrid";

interface Props {
  label: string;
  rows: ReportRows;
  usualOrder?: string;
  /** What stands in place of no rows. */
  empty: ComponentChildren;
  detail?: ComponentChildren;
  /** The detail's part of the width. */
  detailShare?: number;
}

export function ReportList({ empty, detail, detailShare = 0.34, ...grid }: Props) {
  return (
    <>
      <Warnings warnings={grid.rows.warnings} />
      <Loaded answer={grid.rows.answer}>
        {(report) =>
          report.rows.length > 0 ? (
            <Split
              direction="row"
              share={detailShare}
              first={<ReportGrid {...grid} report={report} />}
              second={detail}
            />
          ) : (
            empty
          )
        }
      </Loaded>
    </>
  );
}
