// Chooses the samples that every view counts.
import { useRef } from "preact/hooks";
import { useInfo } from "../api/info";
import { Button, Chip, Segments, Select, Spacer, Toolbar } from "../common/controls";
import { formatMoment } from "../common/format";
import { Icon } from "../common/Icon";
import { useKeys } from "../common/keys";
import { equalityKey, filteredBy, hasFilters } from "../state/filters";
import { navigate, NO_FILTERS, toggled, useRoute } from "../state/route";
import { KeyFilter } from "./KeyFilter";

const STACK_MODES = [
  ["all", "All code"],
  ["user", "User code"],
  ["user+1", "User code + 1"],
  ["jit", "JIT code"],
] as const;
const TIMES = [
  ["cpu", "CPU"],
  ["wait", "Wait"],
  ["wall", "Wall"],
] as const;
const INLINING = [
  ["on", "Shown"],
  ["off", "Folded"],
] as const;

function TypedFilter() {
  const ref = useRef<HTMLInputElement>(null);
  useKeys({ "\\": () => ref.current?.focus() });
  const onKeyDown = ({
    key,
    currentTarget: input,
  }: KeyboardEvent & { currentTarget: HTMLInputElement }) => {
    if (key === "Enter" && input.value.trim()) navigate(filteredBy(input.value.trim()));
    if (key !== "Enter" && key !== "Escape") return;
    input.value = "";
    input.blur();
  };
  return (
    <label class="field" title="KEY=VALUE; also !=, ~REGEX, < and >">
      <Icon name="filter" />
      <input
        ref={ref}
        aria-label="Add a filter"
        placeholder="Filter, as function~^parse"
        spellcheck={false}
        onKeyDown={onKeyDown}
      />
    </label>
  );
}

/** The filters that no chooser shows. */
function Chips({ keys }: { keys: readonly string[] }) {
  const { filter, under, from, to } = useRoute();
  const runS = useInfo().duration_s;
  const shown = keys.map((key) => filter.find((one) => equalityKey(one) === key));
  const [fromS, toS] = [Number(from), Number(to || runS)];
  const moment = (seconds: number) => formatMoment(seconds, (toS - fromS) / 100 || 1);
  return (
    <>
      {(from || to) && (
        <Chip
          text={`${moment(fromS)} to ${moment(toS)}`}
          onRemove={() => navigate({ from: "", to: "" })}
        />
      )}
      {under.map((name) => (
        <Chip
          key={name}
          text={`under ${name}`}
          onRemove={() => navigate({ under: toggled(under, name) })}
        />
      ))}
      {filter
        .filter((one) => !shown.includes(one))
        .map((one) => (
          <Chip key={one} text={one} onRemove={() => navigate({ filter: toggled(filter, one) })} />
        ))}
    </>
  );
}

function RankChooser() {
  const { events, has_time } = useInfo();
  const { event } = useRoute();
  if (events.length < (has_time ? 1 : 2)) return null;
  const usual = ["", has_time ? "CPU time" : "Main event"] as const;
  return (
    <Select
      label="Rank by"
      value={event}
      options={[usual, ...events.map((name) => [name, name] as const)]}
      onChange={(chosen) => navigate({ event: chosen, sort: "" })}
    />
  );
}

export function FilterBar() {
  const route = useRoute();
  const { has } = useInfo();
  const keys = ["process", "thread", "module", ...(has.tasks ? ["task"] : [])];
  const clear = () => navigate(NO_FILTERS);
  useKeys({ x: clear });
  return (
    <div class="filter-bar" role="search" aria-label="Filters">
      <Toolbar>
        {keys.map((key) => (
          <KeyFilter key={key} name={key} />
        ))}
        <TypedFilter />
        <Chips keys={keys} />
        {hasFilters(route) && (
          <Button title="Clear the filters (x)" onClick={clear}>
            Clear
          </Button>
        )}
        <Spacer />
        {has.waits && (
          <Segments
            label="Time"
            value={route.time}
            options={TIMES}
            onChange={(time) => navigate({ time })}
          />
        )}
        <RankChooser />
        <Select
          label="Stacks"
          value={route["stack-mode"]}
          options={STACK_MODES}
          onChange={(mode) => navigate({ "stack-mode": mode })}
        />
        <Select
          label="Inlining"
          value={route.inline}
          options={INLINING}
          onChange={(inline) => navigate({ inline })}
        />
      </Toolbar>
    </div>
  );
}
