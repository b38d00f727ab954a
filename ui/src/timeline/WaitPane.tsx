// The selected wait: its stack, and who kept it waiting.
import type { Track } from "../api/timeline";
import type { Answer } from "../api/useAnswer";
import type { Wait, WaitAnswer } from "../api/wait";
import { Button, Spacer } from "../common/controls";
import { Facts } from "../common/Facts";
import { Link } from "../common/Link";
import { Loaded } from "../common/Loaded";
import { Pane } from "../common/Pane";
import { amend, NO_FILTERS, type RouteChange } from "../state/route";
import { around, spanText, timeFilter } from "../state/span";
import { Frame } from "../tree/StackPane";
import { holderState, titleOf, waitFacts } from "./states";

/** All that the holder did during the wait. */
function toHolder(wait: Wait, thread: Track["name"]): RouteChange {
  return {
    ...NO_FILTERS,
    view: "top-down",
    time: "wall",
    filter: [`thread=${thread}`],
    ...timeFilter({ fromS: wait.start_s, toS: wait.start_s + wait.duration_s }),
  };
}

function Holder({ wait }: { wait: Wait }) {
  const { holder, reason } = wait;
  if (!holder) return null;
  const title = reason === "mutex" ? "Holder" : "Waited for";
  const link = holder.thread && (
    <Link to={toHolder(wait, holder.thread)} title="Show what it did meanwhile">
      {holder.thread}
    </Link>
  );
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <Facts
        facts={[
          ["Thread", link],
          ["It was", holderState(holder)],
        ]}
      />
      {holder.frames.map((frame, index) => (
        <Frame key={index} frame={frame} />
      ))}
    </section>
  );
}

export function WaitPane({ answer }: { answer: Answer<WaitAnswer> }) {
  const found = answer.value?.wait;
  const zoom = () => found && amend({ zoom: spanText(around(found.start_s, found.duration_s)) });
  const aside = (
    <>
      <Spacer />
      <span class="zoom-buttons">
        <Button icon="search" title="Zoom to it" disabled={!found} onClick={zoom} />
        <Button icon="close" title="Close (Esc)" onClick={() => amend({ wait: "" })} />
      </span>
    </>
  );
  return (
    <Pane title={found ? titleOf(found) : "Selection"} aside={aside}>
      <Loaded answer={answer}>
        {({ wait }) =>
          wait && (
            <div class="scrolls details">
              <section aria-label="Wait">
                <h3>{wait.thread}</h3>
                <Facts facts={waitFacts(wait)} />
                {wait.frames.map((frame, index) => (
                  <Frame key={index} frame={frame} />
                ))}
              </section>
              <Holder wait={wait} />
            </div>
          )
        }
      </Loaded>
    </Pane>
  );
}
