import type { ComponentChildren } from "preact";
import { linkTo, navigate, type RouteChange } from "../state/route";

interface Props {
  to: RouteChange;
  class?: string;
  title?: string;
  isCurrent?: boolean;
  /** Inside a grid, whose own keys reach it. */
  skipsTab?: boolean;
  children: ComponentChildren;
}

/** A real link, so that it can be copied or opened in another tab. */
export function Link({ to, isCurrent, skipsTab, ...rest }: Props) {
  const onClick = (event: MouseEvent) => {
    event.stopPropagation();
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    navigate(to);
  };
  return (
    <a
      {...rest}
      href={linkTo(to)}
      aria-current={isCurrent ? "page" : undefined}
      tabIndex={skipsTab ? -1 : undefined}
      onClick={onClick}
    />
  );
}
