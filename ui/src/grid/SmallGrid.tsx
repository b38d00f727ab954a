import { useState } from "preact/hooks";
import type { Report } from "../api/report";
import { useRoute } from "../state/route";
import { Grid } from "./Grid";
import { reportColumns } from "./reportColumns";
import { openDetail } from "./ReportGrid";

/** Some columns of a report, beside the view's main grid. */
export function SmallGrid({
  label,
  report,
  ids,
}: {
  label: string;
  report: Report;
  ids: string[];
}) {
  const [selected, setSelected] = useState(-1);
  return (
    <Grid
      label={label}
      columns={reportColumns(report, useRoute(), ids)}
      rows={report.rows}
      selected={selected}
      onSelect={(_, index) => setSelected(index)}
      onOpen={openDetail}
    />
  );
}
