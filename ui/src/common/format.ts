// Numbers as a person reads them.
const UNITS = [
  { name: "s", seconds: 1 },
  { name: "ms", seconds: 1e-3 },
  { name: "µs", seconds: 1e-6 },
] as const;
const NANOSECONDS = { name: "ns", seconds: 1e-9 };

const unitFor = (seconds: number) =>
  UNITS.find((unit) => Math.abs(seconds) >= unit.seconds) ?? NANOSECONDS;

const counts = new Intl.NumberFormat("en-US", { maximumFractionDigits: 3 });
const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});

const significant = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** Digits that would not fit a label become an exponent, and small numbers keep three of theirs. */
function formatWith(usual: Intl.NumberFormat, limit: number, value: number): string {
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size >= limit || size < 1e-4) return value.toExponential(2).replace(/\.?0*e\+?/, "e");
  return (size < 1 ? significant : usual).format(value);
}

export const formatNumber = (value: number): string => formatWith(counts, 2 ** 53, value);
export const formatCompact = (value: number): string => formatWith(compact, 1e15, value);
export const formatPercent = (percent: number): string => `${percent.toFixed(1)}%`;

/** In the unit that suits it, to three or four digits. */
export function formatDuration(seconds: number): string {
  if (seconds === 0) return "0 s";
  const unit = unitFor(seconds);
  const amount = seconds / unit.seconds;
  const size = Math.abs(amount);
  const decimals = unit === NANOSECONDS || size >= 1000 ? 0 : size >= 100 ? 1 : 2;
  return `${amount.toFixed(decimals)} ${unit.name}`;
}

/** Seconds, or a count where an event ranks the samples. */
export const formatAmount = (amount: number, event: string | null): string =>
  event ? formatCompact(amount) : formatDuration(amount);

/** In seconds, with the decimals that tell it from a moment `stepS` away. */
export function formatMoment(seconds: number, stepS = 1e-6): string {
  const decimals = Math.min(9, Math.max(0, Math.ceil(-Math.log10(stepS) - 1e-6)));
  return `${seconds.toFixed(decimals)} s`;
}

/** CPU times of one table share a unit and their decimals, so that the eye can compare them. */
export function formatTimeOf(seconds: number, wholeS: number): string {
  return wholeS >= 1 ? `${seconds.toFixed(3)} s` : `${(seconds * 1e3).toFixed(1)} ms`;
}

export const baseName = (path: string): string => path.replace(/^.*[/\\]/, "");

export function formatPlace(file: string | null, line: number | null): string {
  return file ? `${baseName(file)}${line ? `:${line}` : ""}` : "";
}

/** "top-down" as "Top-down". */
export const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);
