// Keyboard shortcuts, as tables from a key's name to its action.
import { useLayoutEffect } from "preact/hooks";

export type KeyActions = Partial<Record<string, () => void>>;

function isTyping({ target, key }: KeyboardEvent): boolean {
  const isField = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  const presses = target instanceof HTMLButtonElement || target instanceof HTMLAnchorElement;
  return isField || (presses && (key === "Enter" || key === " "));
}

/** Leaves alone what is typed into a field, and the browser's own shortcuts. */
export function runKey(event: KeyboardEvent, actions: KeyActions): void {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = actions[event.key];
  if (!action || isTyping(event)) return;
  event.preventDefault();
  action();
}

/** Shortcuts that work wherever the focus is. */
export function useKeys(actions: KeyActions): void {
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => runKey(event, actions);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  });
}
