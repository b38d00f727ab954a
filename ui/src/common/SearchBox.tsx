import { useRef } from "preact/hooks";
import { amend, useRoute } from "../state/route";
import { Icon } from "./Icon";
import { useKeys } from "./keys";

interface Props {
  /** What the search found. */
  outcome?: string;
  /** Enter goes to the next match, and Shift+Enter to the one before. */
  onStep?: (step: 1 | -1) => void;
}

export function SearchBox({ outcome, onStep }: Props) {
  const { search } = useRoute();
  const ref = useRef<HTMLInputElement>(null);
  useKeys({ "/": () => ref.current?.select() });
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter") onStep?.(event.shiftKey ? -1 : 1);
    if (event.key === "Escape") amend({ search: "" });
    if (event.key === "Escape" || event.key === "ArrowDown") {
      event.preventDefault();
      document.querySelector<HTMLElement>("main [data-is-main]")?.focus();
    }
  };
  return (
    <>
      {search && (
        <span class="muted" role="status">
          {outcome}
        </span>
      )}
      <label class="field">
        <Icon name="search" />
        <input
          ref={ref}
          aria-label="Search"
          placeholder="Search"
          spellcheck={false}
          value={search}
          onInput={(event) => amend({ search: event.currentTarget.value })}
          onKeyDown={onKeyDown}
        />
        <kbd>/</kbd>
      </label>
    </>
  );
}

export function matchesSearch(text: string, search: string): boolean {
  return search !== "" && text.toLowerCase().includes(search.toLowerCase());
}

/** The text, with the first match of the search marked. */
export function Marked({ text, search }: { text: string; search: string }) {
  const start = search ? text.toLowerCase().indexOf(search.toLowerCase()) : -1;
  if (start < 0) return <>{text}</>;
  const end = start + search.length;
  return (
    <>
      {text.slice(0, start)}
      <mark>{text.slice(start, end)}</mark>
      {text.slice(end)}
    </>
  );
}
