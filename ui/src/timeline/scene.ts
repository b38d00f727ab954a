// What is on screen, shared by drawing and by finding what the pointer is on.
import { eachItem } from "../api/timeline";
import type { Instance, Item, Place, Timeline, Tracks } from "../api/timeline";
import type { Wait } from "../api/wait";
import { contains, type Box, type Point } from "../canvas/shapes";
import { lengthOf, type Span } from "../state/span";
import { LANE_PX, MARKERS_PX, type TrackRow } from "./layout";

export interface Scene {
  /** The time across the canvas. `data` may be of an earlier one, while its answer is under way. */
  view: Span;
  width: number;
  scrollPx: number;
  rows: readonly TrackRow[];
  data: Timeline | undefined;
  pauses: Tracks["pauses"];
  /** The time that the filters keep. */
  kept: Span;
  range: Span | null;
  selected: Instance | undefined;
  wait: Wait | undefined;
}

/** A task, frame or marker, or several that are too close to tell apart. */
export interface Mark {
  item: Item;
  row: TrackRow;
  /** -1 for a marker. */
  lane: number;
  name: string;
  box: Box;
}

type Scale = Pick<Scene, "view" | "width">;

export const xOf = ({ view, width }: Scale, timeS: number): number =>
  ((timeS - view.fromS) / lengthOf(view)) * width;
export const timeAt = ({ view, width }: Scale, x: number): number =>
  view.fromS + (x / width) * lengthOf(view);

export const contentOf = (scene: Scene, row: TrackRow) =>
  scene.data?.tracks.find(({ id }) => id === row.track.id);

/** In whole pixels, and cut at the canvas's edges, so that a long task keeps its name in view. */
export function spanBox(
  scene: Scene,
  startS: number,
  durationS: number,
  y: number,
  height: number,
) {
  const x = Math.max(-2, Math.round(xOf(scene, startS)));
  const right = Math.min(scene.width + 2, Math.round(xOf(scene, startS + durationS)));
  return { x, y, width: Math.max(1, right - x), height };
}

function boxOf(scene: Scene, row: TrackRow, lane: number, startS: number, durationS: number): Box {
  if (lane >= 0)
    return spanBox(
      scene,
      startS,
      durationS,
      row.lanesTop + lane * LANE_PX - scene.scrollPx,
      LANE_PX - 1,
    );
  const x = xOf(scene, startS) - MARKERS_PX / 2;
  return { x, y: row.markersTop + 1 - scene.scrollPx, width: MARKERS_PX, height: MARKERS_PX - 1 };
}

/** Where an instance is, also if that is off screen; or that of its track, if it is folded away. */
export function boxOfPlace(scene: Scene, place: Place): Box | null {
  const row = scene.rows.find(({ track }) => track.id === place.track);
  if (!row || place.start_s === null) return null;
  const lane = place.kind === "marker" ? -1 : Math.min(place.lane ?? 0, row.laneCount - 1);
  const box = boxOf(scene, row, lane, place.start_s, place.duration_s ?? 0);
  const isBefore = place.start_s + (place.duration_s ?? 0) < scene.view.fromS;
  return isBefore ? { ...box, x: -20 } : { ...box, x: Math.min(box.x, scene.width + 20) };
}

export const isInView = ({ view }: Scale, { startS, durationS }: Item): boolean =>
  startS <= view.toS && startS + durationS >= view.fromS;

export const nameOf = (scene: Scene, row: TrackRow, item: Item): string =>
  row.track.kind === "frames" ? `Frame ${item.name}` : (scene.data?.names[item.name]?.name ?? "");

/** The markers, and what is in the first `laneCount` lanes. */
export function marksOf(scene: Scene, row: TrackRow, laneCount = row.laneCount): Mark[] {
  const content = contentOf(scene, row);
  const lanes = content ? [content.markers, ...content.lanes.slice(0, laneCount)] : [];
  const marks: Mark[] = [];
  lanes.forEach((items, index) =>
    eachItem(items, (item) => {
      if (!isInView(scene, item)) return;
      const box = boxOf(scene, row, index - 1, item.startS, item.durationS);
      marks.push({ item, row, lane: index - 1, name: nameOf(scene, row, item), box });
    }),
  );
  return marks;
}

export const rowAt = (scene: Scene, y: number) =>
  scene.rows.findLast(({ top }) => top <= y + scene.scrollPx);

const HIT_SLACK_PX = 2;

export function markAt(scene: Scene, point: Point): Mark | undefined {
  const row = rowAt(scene, point.y);
  const near = row
    ? marksOf(scene, row).filter(({ box }) => contains(box, point, HIT_SLACK_PX))
    : [];
  return near.find(({ box }) => contains(box, point)) ?? near[0];
}

/** The index, in a plot of the data, of the pixel at `x`. */
export function pixelAt(scene: Scene, x: number): number {
  const { from_s = 0, to_s = 1, width = 0 } = scene.data ?? {};
  return Math.floor(((timeAt(scene, x) - from_s) / (to_s - from_s)) * width);
}
