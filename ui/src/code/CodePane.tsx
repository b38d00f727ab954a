// Source lines or instructions, with their times.
import { classes } from "../common/classes";
import { formatPlace } from "../common/format";
import { Grid, type GridColumn } from "../grid/Grid";
import { shareColumn } from "../grid/reportColumns";
import { hasCode, toSource } from "../state/links";
import { navigate, useRoute } from "../state/route";
import { CodeText } from "./CodeText";
import { HeatStrip } from "./HeatStrip";
import { ARROWS_PX, JumpArrows } from "./JumpArrows";
import type { CodeRow, Listing } from "./listing";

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

export function CodePane({ listing, selected, isLinked, onSelect, isMain }: Props) {
  const route = useRoute();
  const { report, rows, jumps } = listing;
  const label = jumps ? "Assembly" : "Source";
  const times = ["total_s", "self_s"]
    .flatMap((wanted) => report.layout.filter(({ id }) => id === wanted))
    .map((column) => shareColumn(report, column, route, listing.mostHeat))
    .map((column): GridColumn<CodeRow> => ({
      ...column,
      width: TIME_PX,
      draw: ({ row }, index) => row && column.draw(row, index),
    }));
  const text: GridColumn<CodeRow> = {
    id: "text",
    title: label,
    width: Math.min(WIDEST_TEXT_PX, listing.longest * CHARACTER_PX + 24),
    grow: 1,
    draw: (row) => <CodeText row={row} search={route.search} />,
  };
  const onOpen = (row: CodeRow) => {
    const target = rows[jumps?.find(({ from }) => rows[from] === row)?.to ?? -1];
    const callee = row.callees.find(hasCode);
    if (target) onSelect(target);
    else if (callee) navigate(toSource(callee));
  };
  return (
    <Grid
      label={label}
      class="code"
      columns={[...times, ...placeColumns(listing, selected), text]}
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
      rowClass={(row) =>
        classes(
          !row.row && "heading",
          row.startsBlock && "starts-block",
          isLinked(row) && "is-linked",
        )
      }
      overlay={(viewport) => <HeatStrip listing={listing} viewport={viewport} />}
      isMain={isMain}
    />
  );
}
