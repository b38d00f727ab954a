// Source lines or instructions, with their times.
import { classes } from "../common/classes";
import { formatPlace } from "../common/format";
import { Grid, type GridColumn } from "../grid/Grid";
import { plainColumn, shareColumn } from "../grid/reportColumns";
import { toSource } from "../state/links";
import { navigate, useRoute, type Route } from "../state/route";
import { CodeText } from "./CodeText";
import { HeatStrip } from "./HeatStrip";
import { ARROWS_PX, JumpArrows } from "./JumpArrows";
import type { CodeRow, Listing } from "./listing";

const TIMES = ["total_s", "self_s"];
const SHOWN_OTHERWISE = [
  ...TIMES,
  "raw_s",
  "file",
  "line",
  "place",
  "address",
  "text",
  "instruction",
];
const TIME_PX = 78;
const CHARACTER_PX = 7.3;
const WIDEST_TEXT_PX = 2400;

interface Props {
  listing: Listing;
  selected: number;
  /** Whether a row belongs with the other pane's selection. */
  isLinked: (row: CodeRow) => boolean;
  onSelect: (row: CodeRow) => void;
  isMain: boolean;
}

function placeColumns({ rows, jumps }: Listing, selected: number): GridColumn<CodeRow>[] {
  if (!jumps)
    return [{ id: "line", title: "Line", width: 54, isNumber: true, draw: (row) => row.line }];
  const addressPx = (rows.at(-1)?.address.length ?? 0) * CHARACTER_PX + 20;
  const drawLine = ({ file, line }: CodeRow) => <span title={formatPlace(file, line)}>{line}</span>;
  return [
    { id: "line", title: "Line", width: 48, isNumber: true, draw: drawLine },
    {
      id: "address",
      title: "Address",
      width: Math.max(68, addressPx),
      isNumber: true,
      draw: (row) => row.address,
    },
    {
      id: "jumps",
      title: "",
      width: ARROWS_PX,
      draw: (_, index) => <JumpArrows jumps={jumps} index={index} selected={selected} />,
    },
  ];
}

/** Total and self time, and then whatever else the engine tells of a row. */
function valueColumns({ report, mostHeat }: Listing, route: Route): GridColumn<CodeRow>[] {
  const ranking = report.event ? [`${report.event}_total`, report.event] : TIMES;
  const times = ranking.flatMap((wanted) => report.layout.filter(({ id }) => id === wanted));
  const others = report.layout.filter(
    ({ id, is_detail }) =>
      !is_detail &&
      ![...SHOWN_OTHERWISE, ...ranking].includes(id) &&
      report.rows.some(({ cells }) => cells[id]),
  );
  return [...times, ...others].map((declared) => {
    const column =
      declared.kind === "share"
        ? { ...shareColumn(report, declared, route, mostHeat), width: TIME_PX }
        : plainColumn(report, declared, false, route.search);
    return {
      ...column,
      draw: ({ row }, index) => (row?.cells[declared.id] ? column.draw(row, index) : null),
    };
  });
}

export function CodePane({ listing, selected, isLinked, onSelect, isMain }: Props) {
  const route = useRoute();
  const { rows, jumps } = listing;
  const label = jumps ? "Assembly" : "Source";
  const text: GridColumn<CodeRow> = {
    id: "text",
    title: label,
    width: Math.min(WIDEST_TEXT_PX, listing.longest * CHARACTER_PX + 24),
    grow: 1,
    draw: (row) => <CodeText row={row} search={route.search} onLeave={() => onSelect(row)} />,
  };
  const onOpen = (row: CodeRow) => {
    const target = rows[jumps?.find(({ from }) => rows[from] === row)?.to ?? -1];
    const callee = row.callees[0];
    if (callee) navigate(toSource(callee));
    else if (target) onSelect(target);
  };
  return (
    <Grid
      label={label}
      class="code"
      columns={[...valueColumns(listing, route), ...placeColumns(listing, selected), text]}
      rows={rows}
      selected={selected}
      onSelect={(row, index) => {
        // Headings are passed over.
        const next = row.row
          ? row
          : ((index < selected ? rows[index - 1] : null) ?? rows[index + 1]);
        if (next) onSelect(next);
      }}
      onOpen={onOpen}
      rowClass={(row) => classes(!row.row && "heading", isLinked(row) && "is-linked")}
      overlay={(viewport) => <HeatStrip listing={listing} viewport={viewport} />}
      isMain={isMain}
    />
  );
}
