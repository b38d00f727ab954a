// Reads the packed lists of /api/timeline, which docs/api.md describes.
const BASE = 32;
const LAST_ZERO = "0".charCodeAt(0);
const OTHER_ZERO = "]".charCodeAt(0);

/** Shows each record of `count` numbers in turn, always in the same array. */
export function unpack(packed: string, count: number, visit: (record: Float64Array) => void): void {
  const record = new Float64Array(count);
  let field = 0;
  let half = 0;
  let sign = 1;
  let scale = 0;
  for (let at = 0; at < packed.length; at++) {
    const character = packed.charCodeAt(at);
    const isLast = character < OTHER_ZERO;
    const digit = character - (isLast ? LAST_ZERO : OTHER_ZERO);
    // The sign is taken off first, so that all 53 bits are left for the rest.
    if (scale === 0) {
      sign = digit & 1 ? -1 : 1;
      half = (digit + 1) >> 1;
      scale = BASE / 2;
    } else {
      half += digit * scale;
      scale *= BASE;
    }
    if (!isLast) continue;
    record[field] = (record[field] ?? 0) + sign * half;
    scale = 0;
    if (++field < count) continue;
    field = 0;
    visit(record);
  }
}
