// One wait of a thread, or several that are too short to tell apart.
import { flag, list, number, object, or, text, type Checked } from "./check";
import { request, type Parameters } from "./client";
import { stackFrame } from "./tree";

const wait = object({
  track: number,
  thread: text,
  reason: text,
  object: text,
  start_s: number,
  duration_s: number,
  wait_s: number,
  ready_s: number,
  count: number,
  is_estimated: flag,
  frames: list(stackFrame),
  holder: or(
    object({
      track: or(number, null),
      thread: or(text, null),
      state: text,
      evidence: text,
      frames: list(stackFrame),
    }),
    null,
  ),
});
const answer = object({ wait: or(wait, null) });

export type Wait = Checked<typeof wait>;
export type WaitAnswer = Checked<typeof answer>;

export const waitRequest = (options: Parameters) => request("wait", answer, options);
