// A table that draws only the rows in view, with one selected row and keys to move it.
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { classes } from "../common/classes";
import { runKey, type KeyActions } from "../common/keys";
import { clamp } from "../common/numbers";
import { useSize } from "../common/useSize";
import { GridHeader, type Sorting } from "./GridHeader";

export const ROW_PX = 22;
const SPARE_ROWS = 4;
const LEVEL_STEP = 6;

export interface GridColumn<Row> {
  id: string;
  title: string;
  help?: string;
  /** In pixels; the least, if it grows. */
  width: number;
  /** Its share of the spare room. */
  grow?: number;
  isNumber?: boolean;
  draw: (row: Row, index: number) => ComponentChildren;
}

/** The rows in view. */
export interface Viewport {
  topPx: number;
  heightPx: number;
  scrollTo: (index: number) => void;
}

interface Props<Row> {
  label: string;
  class?: string;
  columns: readonly GridColumn<Row>[];
  rows: readonly Row[];
  /** -1 for none. */
  selected: number;
  /** The row to keep in view, if not the selected one. */
  revealed?: number;
  onSelect: (row: Row, index: number) => void;
  /** Enter, or a double click. */
  onOpen?: (row: Row) => void;
  onNearEnd?: () => void;
  keys?: KeyActions;
  sorting?: Sorting;
  rowClass?: (row: Row, index: number) => string;
  depthOf?: (row: Row) => number;
  /** Makes it a tree. */
  rowState?: (row: Row) => { "aria-level": number; "aria-expanded": boolean | undefined };
  /** Takes the focus when it appears. */
  isMain?: boolean;
  overlay?: (viewport: Viewport) => ComponentChildren;
}

export function Grid<Row>(props: Props<Row>) {
  const { columns, rows, selected, revealed = selected, isMain } = props;
  const ref = useRef<HTMLDivElement>(null);
  const id = useId();
  const [topPx, setTopPx] = useState(0);
  const heightPx = Math.max(0, useSize(ref).height - ROW_PX);
  const first = Math.max(0, Math.floor(topPx / ROW_PX) - SPARE_ROWS);
  const pageRows = Math.floor(heightPx / ROW_PX);
  const end = first + pageRows + 2 * SPARE_ROWS;

  const scrollTo = (index: number) => ref.current?.scrollTo({ top: index * ROW_PX - heightPx / 2 });
  const hasRoom = heightPx > 0;
  useLayoutEffect(() => {
    if (ref.current && hasRoom && revealed >= 0) reveal(ref.current, revealed);
  }, [revealed, hasRoom]);
  useLayoutEffect(() => {
    if (isMain && !(document.activeElement instanceof HTMLInputElement)) ref.current?.focus();
  }, [isMain]);
  const isNearEnd = hasRoom && end >= rows.length;
  useLayoutEffect(() => {
    if (isNearEnd) props.onNearEnd?.();
  }, [isNearEnd, rows.length]);

  const keys = { ...movementKeys(props, pageRows), ...props.keys };
  const tracks = columns.map(({ width, grow }) =>
    grow ? `minmax(${width}px, ${grow}fr)` : `${width}px`,
  );
  const shown = rows.slice(first, end);
  const layout = {
    ...indentation(shown.map((row) => props.depthOf?.(row) ?? 0)),
    "--columns": tracks.join(" "),
    height: (rows.length + 1) * ROW_PX,
    minWidth: columns.reduce((sum, column) => sum + column.width, 0),
  };
  return (
    <div class={classes("grid-frame", props.class)}>
      <div
        ref={ref}
        class="grid"
        role={props.rowState ? "treegrid" : "grid"}
        aria-label={props.label}
        aria-rowcount={rows.length + 1}
        aria-activedescendant={selected < 0 ? undefined : `${id}-${selected}`}
        data-is-main={isMain}
        tabIndex={0}
        onScroll={(event) => setTopPx(event.currentTarget.scrollTop)}
        onKeyDown={(event) => runKey(event, keys)}
      >
        <div class="grid-body" style={layout}>
          <GridHeader columns={columns} sorting={props.sorting} />
          {shown.map((row, offset) => drawRow(props, id, row, first + offset))}
        </div>
      </div>
      {props.overlay?.({ topPx, heightPx, scrollTo })}
    </div>
  );
}

function movementKeys<Row>(props: Props<Row>, pageRows: number): KeyActions {
  const { rows, selected, onSelect, onOpen } = props;
  const moveTo = (wanted: number) => () => {
    const index = clamp(wanted, 0, rows.length - 1);
    const row = rows[index];
    if (row !== undefined) onSelect(row, index);
  };
  return {
    ArrowDown: moveTo(selected + 1),
    ArrowUp: moveTo(selected - 1),
    PageDown: moveTo(selected + pageRows),
    PageUp: moveTo(selected - pageRows),
    Home: moveTo(0),
    End: moveTo(Infinity),
    Enter: () => {
      const row = rows[selected];
      if (row !== undefined) onOpen?.(row);
    },
  };
}

function drawRow<Row>(props: Props<Row>, gridId: string, row: Row, index: number) {
  const { columns, selected, onSelect, onOpen } = props;
  return (
    <div
      key={index}
      id={`${gridId}-${index}`}
      class={classes("grid-row", props.rowClass?.(row, index))}
      style={{ top: (index + 1) * ROW_PX }}
      role="row"
      aria-rowindex={index + 2}
      aria-selected={index === selected}
      {...props.rowState?.(row)}
      onClick={() => onSelect(row, index)}
      onDblClick={() => onOpen?.(row)}
    >
      {columns.map((column) => (
        <div
          key={column.id}
          class={classes("cell", column.isNumber && "number")}
          role="gridcell"
          data-column={column.id}
        >
          {column.draw(row, index)}
        </div>
      ))}
    </div>
  );
}

/** Far down a deep tree, the indentation that all rows in view share is left out, in steps. */
function indentation(depths: readonly number[]) {
  const least = depths.length > 0 ? Math.min(...depths) : 0;
  const skipped = Math.max(0, Math.floor((least - 1) / LEVEL_STEP) * LEVEL_STEP);
  const shown = Math.ceil(Math.max(1, Math.max(...depths) - skipped) / LEVEL_STEP) * LEVEL_STEP;
  return { "--skipped-levels": skipped, "--shown-levels": shown };
}

/** A row just out of view comes to the edge, and a far one to the middle. */
function reveal(element: HTMLElement, index: number): void {
  const heightPx = element.clientHeight - ROW_PX;
  const nearest = clamp(element.scrollTop, (index + 1) * ROW_PX - heightPx, index * ROW_PX);
  const isFar = Math.abs(nearest - element.scrollTop) > 2 * ROW_PX;
  element.scrollTop = isFar ? index * ROW_PX - heightPx / 2 : nearest;
}
