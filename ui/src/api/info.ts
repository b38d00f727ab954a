// What the result holds, and what the engine can do with it.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { flag, list, number, object, or, text, type Checked } from "./check";
import { request } from "./client";

const info = object({
  name: text,
  command: or(text, ""),
  duration_s: number,
  warnings: list(text),
  has: object({ tasks: flag, frames: flag, bursts: flag, waits: flag, comparison: flag }),
  has_time: flag,
  events: list(text),
  views: list(
    object({
      name: text,
      summary: text,
      needs_function: flag,
      lists_annotations: flag,
      default_keys: or(text, null),
    }),
  ),
  keys: list(object({ name: text, title: or(text, ""), of: text, is_prefix: flag })),
});

export type Info = Checked<typeof info>;

export const infoRequest = request("info", info);
export const InfoContext = createContext<Info | null>(null);

export function useInfo(): Info {
  const value = useContext(InfoContext);
  if (!value) throw new Error("The result has not been opened yet.");
  return value;
}
