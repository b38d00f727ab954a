// Tracks, what they hold in a span of time, and single tasks.
import { dictionary, flag, list, number, object, or, text } from "./check";
import type { Check, Checked } from "./check";
import { request, type Parameters } from "./client";
import { unpack } from "./packed";

const optionalNumber = or(number, null);
const optionalText = or(text, null);

const track = object({
  id: number,
  parent: number,
  kind: text,
  name: text,
  filter: optionalText,
  start_s: number,
  has_cpu: flag,
  cpu_s: or(number, 0),
  has_states: flag,
  has_markers: flag,
  lanes: number,
  count: number,
  hidden: number,
  min: optionalNumber,
  max: optionalNumber,
});
const tracks = object({
  warnings: list(text),
  pauses: list(object({ start_s: number, duration_s: number })),
  tracks: list(track),
});

export interface Item {
  startS: number;
  durationS: number;
  /** A key of `names`, or a frame's number. */
  name: number;
  id: number;
  /** Above 1 if neighbours were merged. */
  count: number;
  busyPercent: number;
  isSlow: boolean;
}

const ITEM_NUMBER_COUNT = 7;
const NS_PER_S = 1e9;

/** A lane stays packed: to keep its thousands of items would make work for the collector. */
export function eachItem(lane: string, visit: (item: Item) => void): void {
  unpack(lane, ITEM_NUMBER_COUNT, (given) =>
    visit({
      startS: (given[0] ?? 0) / NS_PER_S,
      durationS: (given[1] ?? 0) / NS_PER_S,
      name: given[2] ?? 0,
      id: given[3] ?? 0,
      count: given[4] ?? 1,
      busyPercent: given[5] ?? 100,
      isSlow: given[6] === 1,
    }),
  );
}

const percents: Check<number[]> = (value) => {
  const all: number[] = [];
  unpack(text(value), 1, (tenths) => all.push((tenths[0] ?? 0) / 10));
  return all;
};
const cpu = object({ effective: percents, spin: percents, overhead: percents, peak: number });
const states = object({ running: percents, ready: percents, mutex: percents, blocked: percents });
const plot = list(optionalNumber);
const counter = object({ min: plot, max: plot, last: plot });
const content = object({
  id: number,
  cpu: or(cpu, null),
  states: or(states, null),
  lanes: list(text),
  markers: text,
  counter: or(counter, null),
});
const timeline = object({
  from_s: number,
  to_s: number,
  width: number,
  warnings: list(text),
  names: dictionary(object({ name: text, domain: optionalText })),
  tracks: list(content),
});

const place = object({
  id: number,
  kind: text,
  name: optionalText,
  domain: optionalText,
  thread: optionalText,
  start_s: optionalNumber,
  duration_s: optionalNumber,
  track: optionalNumber,
  lane: optionalNumber,
});
const instance = object({
  instance: place,
  self_s: optionalNumber,
  is_unended: or(flag, false),
  group: optionalText,
  parent: or(place, null),
  metadata: list(object({ key: text, value: text })),
  relations: list(object({ relation: text, is_head: flag, other: place })),
  relation_count: number,
  samples: or(object({ filter: list(text), from: number, to: number }), null),
});

const slowest = or(object({ id: number, start_s: number, duration_s: number }), null);
const histogram = object({
  count: number,
  total_s: or(number, 0),
  min_s: or(number, 0),
  p50_s: or(number, 0),
  p99_s: or(number, 0),
  max_s: or(number, 0),
  slowest,
  bins: list(object({ from_s: number, to_s: number, count: number, percent: number, slowest })),
});

export type Track = Checked<typeof track>;
export type Tracks = Checked<typeof tracks>;
export type Cpu = Checked<typeof cpu>;
export type States = Checked<typeof states>;
export type Counter = Checked<typeof counter>;
export type Timeline = Checked<typeof timeline>;
export type Place = Checked<typeof place>;
export type Instance = Checked<typeof instance>;
export type Histogram = Checked<typeof histogram>;

export const ALL_TRACK = 1;
export const TRACK_LIMIT = 256;

export const tracksRequest = request("tracks", tracks);
export const timelineRequest = (options: Parameters) =>
  request("timeline", timeline, { ...options, packed: "on" });
export const instanceRequest = (id: number | string) => request("instance", instance, { id });
export const histogramRequest = (options: Parameters) => request("histogram", histogram, options);
