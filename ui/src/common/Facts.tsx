import type { ComponentChildren } from "preact";

export type Fact = readonly [label: ComponentChildren, value: ComponentChildren];

/** Labelled values, in two columns. Those without a value are left out. */
export function Facts({ facts }: { facts: readonly Fact[] }) {
  return (
    <dl class="facts">
      {facts
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </>
        ))}
    </dl>
  );
}
