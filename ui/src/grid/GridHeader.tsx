import { classes } from "../common/classes";
import { Icon } from "../common/Icon";

export interface Sorting {
  /** COLUMN:asc or COLUMN:desc, as `report --sort` takes it. */
  order: string;
  onSort: (order: string) => void;
  /** The columns that can be sorted by, if not all. */
  columns?: readonly string[];
}

interface Heading {
  id: string;
  title: string;
  help?: string;
  isNumber?: boolean;
}

function HeaderCell({ column, sorting }: { column: Heading; sorting?: Sorting }) {
  const isRising = sorting?.order === `${column.id}:asc`;
  const isSorted = isRising || sorting?.order === `${column.id}:desc`;
  const next = (isSorted ? isRising : column.isNumber) ? "desc" : "asc";
  const title = <span class="cut">{column.title}</span>;
  return (
    <div
      class={classes("cell", column.isNumber && "number")}
      role="columnheader"
      aria-sort={isSorted ? (isRising ? "ascending" : "descending") : undefined}
      title={column.help}
    >
      {sorting && (sorting.columns?.includes(column.id) ?? true) ? (
        <button onClick={() => sorting.onSort(`${column.id}:${next}`)}>
          {title}
          {isSorted && <Icon name={isRising ? "up" : "down"} />}
        </button>
      ) : (
        title
      )}
    </div>
  );
}

export function GridHeader(props: { columns: readonly Heading[]; sorting?: Sorting }) {
  return (
    <div class="grid-header" role="row">
      {props.columns.map((column) => (
        <HeaderCell key={column.id} column={column} sorting={props.sorting} />
      ))}
    </div>
  );
}
