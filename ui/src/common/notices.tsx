// What the page says in place of numbers, or about them.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { hasFilters } from "../state/filters";
import { navigate, NO_FILTERS, useRoute } from "../state/route";
import { classes } from "./classes";
import { Button } from "./controls";
import { capitalised } from "./format";
import { Icon } from "./Icon";

interface Props {
  title: string;
  children?: ComponentChildren;
}

function ClearFilters() {
  if (!hasFilters(useRoute())) return null;
  return <Button onClick={() => navigate(NO_FILTERS)}>Clear the filters</Button>;
}

export function Notice({ title, children }: Props) {
  return (
    <div class="notice">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

/** No rows. `children` explains that, unless the filters are the likelier cause. */
export function Empty({ title, children }: Props) {
  const isFiltered = hasFilters(useRoute());
  return (
    <div class="notice">
      <h2>{title}</h2>
      <p>{isFiltered ? "Nothing here passes the filters." : children}</p>
      <ClearFilters />
    </div>
  );
}

export const NoSamples = () => (
  <Empty title="No samples">
    The program used too little CPU time. Record a longer run, or sample faster with{" "}
    <code>-F 10000</code>.
  </Empty>
);

export function Failure({ message }: { message: string }) {
  return (
    <div class="notice" role="alert">
      <h2>
        <Icon name="warning" /> This cannot be shown
      </h2>
      <p>{capitalised(message)}</p>
      <ClearFilters />
    </div>
  );
}

/** One line, which opens to show them all. */
export function Warnings({ warnings = [] }: { warnings?: readonly string[] }) {
  const [isOpen, setOpen] = useState(false);
  if (warnings.length === 0) return null;
  return (
    <button class="warnings" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
      <Icon name="warning" />
      <span class={classes("warnings-text", !isOpen && "cut")}>
        {isOpen ? warnings.map((warning) => <p key={warning}>{warning}</p>) : warnings[0]}
      </span>
      {!isOpen && warnings.length > 1 && <b>{warnings.length - 1} more</b>}
      <Icon name={isOpen ? "up" : "down"} />
    </button>
  );
}
