// The strip under a thread's CPU use: when it ran, was ready, or was blocked.
import type { States } from "../api/timeline";
import { waitRequest, type Wait } from "../api/wait";
import type { Surface } from "../canvas/Canvas";
import type { Box, Point } from "../canvas/shapes";
import type { Fact } from "../common/Facts";
import { capitalised, formatDuration, formatMoment, formatNumber } from "../common/format";
import type { Route } from "../state/route";
import { secondsText } from "../state/span";
import { STATES_PX } from "./layout";
import { rowAt, spanBox, timeAt, type Scene } from "./scene";
import { drawStacked } from "./stacked";

/** From the floor up. Each has a colour of its name, but running has that of CPU use. */
export const OFF_STATES = ["ready", "mutex", "blocked"] as const;

/** A pixel is shared among its states by height. */
export function drawStates(surface: Surface, states: States, box: Box): void {
  const series = [
    { colour: surface.palette.effective, percents: states.running },
    ...OFF_STATES.map((name) => ({ colour: surface.palette[name], percents: states[name] })),
  ];
  drawStacked(surface, box, series, (sum) => Math.round(Math.min(sum / 100, 1) * box.height));
}

/** The thread and the pixel under a point, as the route spells them; "" off any thread's states. */
export function waitPlaceAt(scene: Scene, point: Point): string {
  const row = rowAt(scene, point.y);
  if (!row?.track.has_states || point.y + scene.scrollPx > row.markersTop + 1) return "";
  const fromS = Math.max(0, timeAt(scene, point.x));
  const toS = Math.max(timeAt(scene, point.x + 1), fromS + 2e-9);
  return [row.track.id, secondsText(fromS), secondsText(toS)].join("_");
}

export function waitRequestAt(place: string, route: Route) {
  const [track = "", from = "", to = ""] = place.split("_");
  const { inline, "stack-mode": stackMode } = route;
  return place ? waitRequest({ track, from, to, inline, "stack-mode": stackMode }) : null;
}

/** Where a wait's time is on a thread's strip. */
export function stripBox(scene: Scene, trackId: number | null, wait: Wait): Box | null {
  const row = scene.rows.find(({ track }) => track.id === trackId);
  if (!row) return null;
  const y = row.markersTop - STATES_PX - scene.scrollPx;
  return spanBox(scene, wait.start_s, wait.duration_s, y, STATES_PX);
}

export function titleOf({ reason, object }: Wait): string {
  if (reason === "ready") return "Ready, but without a CPU";
  return object ? `${capitalised(reason)}: ${object}` : capitalised(reason);
}

export function waitFacts(wait: Wait): Fact[] {
  const among = wait.count > 1 ? ` in ${formatNumber(wait.count)} waits` : "";
  return [
    ["Blocked", wait.wait_s > 0 && formatDuration(wait.wait_s) + among],
    ["Ready", wait.ready_s > 0 && formatDuration(wait.ready_s)],
    ["Start", formatMoment(wait.start_s)],
    ["", wait.is_estimated && "Too short to be seen; its cause is that of a wait like it"],
  ];
}

/** "running", with how sure that is. */
export function holderState({ state, evidence }: NonNullable<Wait["holder"]>): string {
  return [state, evidence === "seen" || evidence === "unknown" ? "" : `(${evidence})`]
    .join(" ")
    .trim();
}
