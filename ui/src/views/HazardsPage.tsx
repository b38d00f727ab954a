// Memory hazards, with the two accesses and the remedy of the selected one.
import { numberIn, textIn, type ReportRow } from "../api/report";
import { Spacer, Toolbar } from "../common/controls";
import { Facts } from "../common/Facts";
import { capitalised, formatPlace } from "../common/format";
import { Link } from "../common/Link";
import { shortName } from "../common/names";
import { Empty } from "../common/notices";
import { Pane } from "../common/Pane";
import { UnitControls } from "../grid/cells";
import { RowSearch, useReportRows } from "../grid/ReportGrid";
import { ReportList } from "../grid/ReportList";
import { toAccess } from "../state/links";

function Access({ row, prefix }: { row: ReportRow; prefix: "" | "other_" }) {
  const text = (id: string) => textIn(row, prefix + id);
  if (!text("address")) return null;
  const line = numberIn(row, `${prefix}line`);
  const isShared = prefix !== "" && textIn(row, "kind").endsWith("sharing");
  const alignment = text("alignment_bytes") && `, aligned to ${text("alignment_bytes")}`;
  return (
    <>
      <h3>{isShared ? `Another thread's ${text("access")}` : capitalised(text("access"))}</h3>
      <Facts
        facts={[
          [
            "Where",
            <Link key="where" to={toAccess(row, prefix)} title="Show the line and the instruction">
              {line ? formatPlace(text("file"), line) : text("address")} in{" "}
              {shortName(text("function"))}
            </Link>,
          ],
          ["Instruction", text("instruction") && <code>{text("instruction")}</code>],
          ["Copies", text("copies") !== "1" && text("copies")],
          ["Size", `${text("size_bytes")} B${alignment}`],
          ["Data", text("data")],
        ]}
      />
    </>
  );
}

function Hazard({ row }: { row: ReportRow }) {
  return (
    <Pane title={capitalised(textIn(row, "kind"))}>
      <div class="scrolls details hazard">
        <p>{textIn(row, "evidence")}</p>
        <h3>Remedy</h3>
        <p>{textIn(row, "remedy")}</p>
        <Access row={row} prefix="" />
        <Access row={row} prefix="other_" />
      </div>
    </Pane>
  );
}

export function HazardsPage() {
  const rows = useReportRows("hazards", { "group-by": "" });
  const selected = rows.rows[rows.selected];
  return (
    <>
      <Toolbar>
        <Link to={{ view: "strides" }}>Strides of the hot loops</Link>
        <Spacer />
        <RowSearch rows={rows} />
        <UnitControls />
      </Toolbar>
      <ReportList
        label="Hazards"
        rows={rows}
        usualOrder="self_s:desc"
        detail={selected && <Hazard row={selected} />}
        empty={<Empty title="No hazards">{rows.answer.value?.notes.join(" ")}</Empty>}
      />
    </>
  );
}
