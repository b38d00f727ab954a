// Names the rows of a report, so that a selection outlives a sort or a filter.
import { textIn, type Report } from "../api/report";

/** A row's id, or else its keys and texts. Where rows share those, a count tells them apart. */
export function rowKeys({ layout, rows }: Report): string[] {
  const naming = layout.some(({ id }) => id === "id")
    ? ["id"]
    : layout
        .filter(({ is_key, kind }) => is_key || kind === "text" || kind === "function")
        .map(({ id }) => id);
  const counts = new Map<string, number>();
  return rows.map((row) => {
    const key = naming.map((id) => textIn(row, id)).join("|");
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    return count > 1 ? `${key}|${count}` : key;
  });
}
