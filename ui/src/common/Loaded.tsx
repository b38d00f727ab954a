import type { ComponentChildren } from "preact";
import type { Answer } from "../api/useAnswer";
import { Failure } from "./notices";

interface Props<T> {
  answer: Answer<T>;
  children: (value: T) => ComponentChildren;
}

export const Loading = () => <div class="loading muted">Loading…</div>;

/** Draws an answer once it is there, or why it failed. */
export function Loaded<T>({ answer, children }: Props<T>) {
  if (answer.error !== undefined) return <Failure message={answer.error} />;
  if (answer.value === undefined) return <Loading />;
  return <>{children(answer.value)}</>;
}
