import { Link } from "../common/Link";
import type { RouteChange } from "../state/route";

export interface Figure {
  label: string;
  value: string;
  /** Where its detail is. */
  to?: RouteChange;
}

/** A row of headline numbers. */
export function Figures({ figures }: { figures: readonly Figure[] }) {
  return (
    <div class="figures">
      {figures.map(({ label, value, to }) => {
        const content = [<span class="muted">{label}</span>, <b>{value}</b>];
        return to ? (
          <Link key={label} class="figure" to={to}>
            {content}
          </Link>
        ) : (
          <div key={label} class="figure">
            {content}
          </div>
        );
      })}
    </div>
  );
}
