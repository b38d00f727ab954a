// What the cells of grids are made of.
import { useInfo } from "../api/info";
import { cssColourOf } from "../canvas/palette";
import { classes } from "../common/classes";
import { Button, Segments } from "../common/controls";
import { formatCompact, formatNumber, formatPercent, formatTimeOf } from "../common/format";
import { amend, useRoute, type Route } from "../state/route";

interface Share {
  /** Seconds, or samples where the unit is "count". */
  amount: number | null;
  percent: number;
  whole: number;
  /** The event whose count the amount is, if it is one. */
  event?: string | null;
}

export function formatShare({ amount, percent, whole, event }: Share, unit: string): string {
  if (amount === null) return "";
  if (unit === "percent") return formatPercent(percent);
  if (event && unit !== "count") return formatCompact(amount);
  return unit === "count" ? formatNumber(amount) : formatTimeOf(amount, whole);
}

interface ShareProps {
  share: Share;
  style: Pick<Route, "unit" | "bars">;
  isTotal?: boolean;
  /** The percentage that fills the bar. */
  fullPercent?: number;
}

/** Zero is left blank, so that what matters stands out. */
export function ShareCell({ share, style, isTotal, fullPercent = 100 }: ShareProps) {
  if (!share.amount) return null;
  return (
    <>
      {style.bars === "on" && (
        <span class={classes("bar", isTotal && "is-total")}>
          <span style={{ width: `${100 * Math.min(1, share.percent / fullPercent)}%` }} />
        </span>
      )}
      <span class="amount" title={formatPercent(share.percent)}>
        {formatShare(share, style.unit)}
      </span>
    </>
  );
}

/** Only call trees count samples, so other grids show time in that case. */
export const withoutCounts = ({ unit, bars }: Route) => ({
  unit: unit === "count" ? "time" : unit,
  bars,
});

export function UnitControls({ hasCounts }: { hasCounts?: boolean }) {
  const route = useRoute();
  const isOfEvent = !useInfo().has_time || route.event !== "";
  const units = [
    ["time", isOfEvent ? "Count" : "Time"],
    ["percent", "Percent"],
    ["count", "Samples"],
  ] as const;
  const hasBars = route.bars === "on";
  return (
    <>
      <Segments
        label="Show values as"
        value={hasCounts ? route.unit : withoutCounts(route).unit}
        options={hasCounts ? units : units.slice(0, 2)}
        onChange={(unit) => amend({ unit })}
      />
      <Button isPressed={hasBars} onClick={() => amend({ bars: hasBars ? "off" : "on" })}>
        Bars
      </Button>
    </>
  );
}

export const Swatch = ({ name }: { name: string }) => (
  <span class="swatch" style={{ background: cssColourOf(name) }} />
);

export function Indent({ depth }: { depth: number }) {
  return <span class="indent" style={{ "--depth": depth }} />;
}
