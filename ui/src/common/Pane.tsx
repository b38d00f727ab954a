import type { ComponentChildren } from "preact";

interface Props {
  title: string;
  /** The rest of the title's line. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Pane({ title, aside, children }: Props) {
  return (
    <section class="pane" aria-label={title}>
      <div class="pane-title">
        <h2 class="cut" title={title}>
          {title}
        </h2>
        {aside}
      </div>
      {children}
    </section>
  );
}
