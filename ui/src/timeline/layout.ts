// Stacks the tracks, and says where the parts of each lie.
import type { Track } from "../api/timeline";

export const LANE_PX = 17;
export const MARKERS_PX = 12;
export const STATES_PX = 9;
const HEADING_PX = 22;
const CPU_PX = { all: 36, other: 18 };
const COUNTER_PX = 38;
const PADDING_PX = 2;
/** With more tracks than this, processes start folded. */
const MANY_TRACKS = 300;
const IDLE_SHARE = 0.01;

/** All heights and offsets are in pixels from the top of the first track. */
export interface TrackRow {
  track: Track;
  depth: number;
  top: number;
  height: number;
  /** CPU use, or a counter. */
  plotTop: number;
  plotHeight: number;
  /** A thread's states lie just above this. */
  markersTop: number;
  lanesTop: number;
  laneCount: number;
  /** Undefined if there is nothing to fold. */
  isFolded?: boolean;
}

function plotHeightOf(track: Track, processCount: number): number {
  if (track.kind === "counter") return COUNTER_PX;
  if (track.kind === "all") return CPU_PX.all;
  // The only process would repeat the first track.
  return track.has_cpu && (track.kind !== "process" || processCount > 1) ? CPU_PX.other : 0;
}

/** The shells and helpers of a run go last, so that the busy processes are in view. */
function busyFirst(tracks: readonly Track[]): Track[] {
  const processes = tracks.filter(({ kind }) => kind === "process");
  const mostS = processes.reduce((most, { cpu_s }) => Math.max(most, cpu_s), 0);
  const idle = new Set(
    processes.filter(({ cpu_s }) => cpu_s < mostS * IDLE_SHARE).map(({ id }) => id),
  );
  for (const { id, parent } of tracks) if (idle.has(parent)) idle.add(id);
  return [...tracks.filter(({ id }) => !idle.has(id)), ...tracks.filter(({ id }) => idle.has(id))];
}

/** The tracks that have children, and whether those would show more than the track itself. */
function parentsOf(tracks: readonly Track[]): Map<number, boolean> {
  const parents = new Map<number, boolean>();
  for (const { parent, kind, lanes, has_markers, has_states } of tracks)
    parents.set(
      parent,
      parents.has(parent) || kind !== "thread" || lanes > 0 || has_markers || has_states,
    );
  return parents;
}

/** `flipped` has the ids of the tracks that the user has folded, or unfolded if they start so. */
export function layOut(tracks: readonly Track[], flipped: readonly string[], isRoomy: boolean) {
  const parents = parentsOf(tracks);
  const processCount = tracks.filter(({ kind }) => kind === "process").length;
  const rows = new Map<number, TrackRow>();
  let top = 0;
  for (const track of busyFirst(tracks)) {
    const parent = rows.get(track.parent);
    if (track.parent !== 0 && (!parent || parent.isFolded)) continue;
    const startsFolded =
      track.kind === "process" &&
      processCount > 1 &&
      (tracks.length > MANY_TRACKS || !parents.get(track.id));
    const canFold = track.kind !== "all" && (parents.has(track.id) || track.lanes > 1);
    const isFolded = canFold ? startsFolded !== flipped.includes(String(track.id)) : undefined;
    const plotHeight = plotHeightOf(track, processCount) * (isRoomy ? 1.5 : 1);
    const plotTop = top + PADDING_PX;
    const markersTop = plotTop + plotHeight + (track.has_states ? STATES_PX + 1 : 0);
    const lanesTop = markersTop + (track.has_markers ? MARKERS_PX : 0) + 1;
    const laneCount = isFolded ? Math.min(1, track.lanes) : track.lanes;
    const height = Math.max(HEADING_PX, lanesTop + laneCount * LANE_PX + PADDING_PX - top);
    const depth = parent && parent.track.kind !== "all" ? parent.depth + 1 : 0;
    rows.set(track.id, {
      track,
      depth,
      top,
      height,
      plotTop,
      plotHeight,
      markersTop,
      lanesTop,
      laneCount,
      isFolded,
    });
    top += height;
  }
  return [...rows.values()];
}
