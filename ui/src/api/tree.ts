// Call trees, and the stacks behind their nodes.
import { dictionary, flag, list, number, numbers, object, or, text } from "./check";
import type { Check, Checked } from "./check";
import { request, type Parameters } from "./client";

const keyValue: Check<string> = (value) =>
  typeof value === "number" ? String(value) : or(text, "")(value);
const more = or(object({ count: number, size: number, percent: number }), null);
const node = object({
  key: text,
  depth: number,
  name: keyValue,
  group: or(text, null),
  values: dictionary(keyValue),
  self: or(number, null),
  total: or(number, null),
  self_percent: or(number, 0),
  total_percent: or(number, 0),
  measures: numbers,
  inlined: text,
  has_children: flag,
  is_open: flag,
  is_hot: flag,
  is_match: flag,
  more,
});
const tree = object({
  whole: number,
  event: or(text, null),
  warnings: list(text),
  measures: list(object({ id: text, title: text, help: or(text, undefined), is_time: flag })),
  matched: or(object({ size: number, percent: number }), null),
  trail: list(node),
  more,
  nodes: list(node),
});

export const stackFrame = object({
  function: text,
  module: or(text, ""),
  file: or(text, ""),
  line: or(number, null),
  is_inlined: flag,
});
const frame = stackFrame;
const stack = object({
  time_s: number,
  event_count: or(number, null),
  percent: number,
  frames: list(frame),
});
const stacks = object({ count: number, time_s: number, stacks: list(stack) });

export type TreeView = "top-down" | "bottom-up" | "callers" | "callees";
export type Tree = Checked<typeof tree>;
export type TreeNode = Checked<typeof node>;
export type LeftOut = NonNullable<Checked<typeof more>>;
export type Stack = Checked<typeof stack>;

export const USUAL_KEYS = "function,module";

export const treeRequest = (options: Parameters) => request("tree", tree, options);
export const stacksRequest = (options: Parameters) => request("stacks", stacks, options);

/** The function that has a source and callers, if the node is one. */
export const functionOf = (one: TreeNode | undefined): string => one?.values.function ?? "";
