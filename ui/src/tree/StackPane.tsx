// The heaviest stacks behind the selected row.
import { useState } from "preact/hooks";
import { stacksRequest, type Stack } from "../api/tree";
import { useAnswer } from "../api/useAnswer";
import { Spacer } from "../common/controls";
import {
  formatCompact,
  formatDuration,
  formatNumber,
  formatPercent,
  formatPlace,
} from "../common/format";
import { Icon } from "../common/Icon";
import { Link } from "../common/Link";
import { Loaded } from "../common/Loaded";
import { bareName, shortName } from "../common/names";
import { Pane } from "../common/Pane";

import { hasCode, toSource } from "../state/links";
import type { TreeState } from "./useTree";

export function Frame({ frame }: { frame: Stack["frames"][number] }) {
  if (!hasCode(frame.function)) return <div class="stack-frame muted">{frame.function}</div>;
  return (
    <Link
      class="stack-frame"
      title={`${frame.function} in ${frame.module}`}
      to={toSource(frame.function, frame.file, frame.line)}
    >
      <span class="cut">{shortName(frame.function)}</span>
      {frame.is_inlined && <span class="tag">inlined</span>}
      <span class="place cut">{formatPlace(frame.file, frame.line) || frame.module}</span>
    </Link>
  );
}

function OneStack({ stack, startsOpen }: { stack: Stack; startsOpen: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  const names = stack.frames.slice(0, 6).map((frame) => bareName(frame.function));
  return (
    <details class="stack" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name="right" />
        <b>{formatPercent(stack.percent)}</b>
        <span>
          {stack.event_count === null
            ? formatDuration(stack.time_s)
            : formatCompact(stack.event_count)}
        </span>
        {!isOpen && <span class="cut muted">{names.join(" ‹ ")}</span>}
      </summary>
      {isOpen && stack.frames.map((frame, index) => <Frame key={index} frame={frame} />)}
    </details>
  );
}

export function StackPane({ state }: { state: TreeState }) {
  // A row of an earlier answer may not exist under the new options.
  const path = state.answer.isCurrent && state.row?.node ? state.row.path : "";
  const answer = useAnswer(path ? stacksRequest({ ...state.query, path }) : null, true);
  const { value } = answer;
  const aside = value && (
    <>
      <Spacer />
      <span class="muted pane-count">
        {value.stacks.length} of {formatNumber(value.count)}
      </span>
    </>
  );
  return (
    <Pane title="Heaviest stacks" aside={aside}>
      {state.row?.node && (
        <Loaded answer={answer}>
          {({ stacks }) => (
            <div class="scrolls">
              {stacks.map((stack, index) => (
                <OneStack key={index} stack={stack} startsOpen={index < 2} />
              ))}
            </div>
          )}
        </Loaded>
      )}
    </Pane>
  );
}
