import { Button } from "../common/controls";
import { formatCompact, formatDuration, formatNumber } from "../common/format";
import { Icon } from "../common/Icon";
import { Indent } from "../grid/cells";
import { filteredBy } from "../state/filters";
import { amend, currentRoute, navigate, toggled } from "../state/route";
import type { TrackRow } from "./layout";
import { coresOf } from "./plots";
import { contentOf, type Scene } from "./scene";

function rangeText(min: number, max: number): string {
  if (min === max) return formatCompact(max);
  return min < 0 ? `${formatCompact(min)} to ${formatCompact(max)}` : `max ${formatCompact(max)}`;
}

/** The track's scale, its CPU time in the whole run, or else its kind. */
function asideOf(scene: Scene, row: TrackRow): string {
  const { kind, min, max, hidden, cpu_s } = row.track;
  const cpu = contentOf(scene, row)?.cpu;
  if (hidden > 0) return `${formatNumber(hidden)} too deep`;
  if (kind === "counter") return min === null || max === null ? "" : rangeText(min, max);
  if (kind === "all") return cpu && coresOf(cpu) > 1 ? `${coresOf(cpu)} cores` : "1 core";
  if (kind === "regions" || kind === "async") return "";
  return kind === "thread" || kind === "process" ? formatDuration(cpu_s) : kind;
}

export function TrackLabel({ scene, row }: { scene: Scene; row: TrackRow }) {
  const { id, name, kind, filter, has_cpu, cpu_s } = row.track;
  const fold = () => amend({ folded: toggled(currentRoute().folded, String(id)) });
  return (
    <div
      class={`track track-${kind}`}
      style={{ top: row.top, height: row.height }}
      data-track={name}
    >
      <div
        class="track-heading"
        title={has_cpu ? `${name}: ${formatDuration(cpu_s)} of CPU time` : name}
      >
        <Indent depth={row.depth} />
        {row.isFolded === undefined ? (
          <span class="twisty" />
        ) : (
          <button class="twisty" aria-label={name} aria-expanded={!row.isFolded} onClick={fold}>
            <Icon name={row.isFolded ? "right" : "down"} />
          </button>
        )}
        <span class="cut track-name">{name}</span>
        <span class="muted track-aside">{asideOf(scene, row)}</span>
        {filter && (
          <Button
            icon="filter"
            title={`Filter by ${name}`}
            onClick={() => navigate(filteredBy(filter))}
          />
        )}
      </div>
    </div>
  );
}
