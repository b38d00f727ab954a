import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Store, useStore } from "../state/store";
import { ask, messageOf, type Request } from "./client";

export interface Answer<T> {
  /** While a request is under way this is the answer to an earlier one, so nothing flickers. */
  value?: T;
  error?: string;
  isCurrent: boolean;
}

/** Raising it makes every component ask again. */
export const attempt = new Store(0);

/**
 * Follows a request as it changes; null asks nothing.
 * A change cancels the request under way, unless it `isStream`:
 * then that one finishes first, so that a long drag gets answers as fast as the server gives them.
 */
export function useAnswer<T>(request: Request<T> | null, isStream = false): Answer<T> {
  const [state, setState] = useState<{ value?: T; error?: string; key?: string }>({});
  const key = `${useStore(attempt)} ${request?.url ?? ""}`;
  const underWay = useRef<{ key: string; canceller: AbortController }>();

  useLayoutEffect(() => {
    if (underWay.current && (isStream || underWay.current.key === key)) return;
    underWay.current?.canceller.abort();
    underWay.current = undefined;
    if (!request || state.key === key) return;
    const canceller = new AbortController();
    underWay.current = { key, canceller };
    const settle = (outcome: { value: T } | { error: string }) => {
      if (canceller.signal.aborted) return;
      underWay.current = undefined;
      setState({ ...outcome, key });
    };
    ask(request, canceller.signal).then(
      (value) => settle({ value }),
      (error: unknown) => settle({ error: messageOf(error) }),
    );
  }, [key, state]);
  useLayoutEffect(() => () => underWay.current?.canceller.abort(), []);

  return { value: state.value, error: state.error, isCurrent: state.key === key };
}
