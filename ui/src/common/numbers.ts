// Small arithmetic for layout.
export const clamp = (value: number, low: number, high: number): number =>
  Math.max(low, Math.min(high, value));

/** The least of 1, 2, 5, 10, 20... times a power of ten that is at least `value`. */
export function roundStep(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return ([1, 2, 5].find((factor) => factor * power >= value) ?? 10) * power;
}
