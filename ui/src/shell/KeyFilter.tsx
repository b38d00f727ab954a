import { useState } from "preact/hooks";
import { reportRequest, textIn } from "../api/report";
import { useAnswer } from "../api/useAnswer";
import { Select, type Option } from "../common/controls";
import { capitalised } from "../common/format";
import { equalityKey, filteredBy } from "../state/filters";
import { navigate, useRoute } from "../state/route";

const OFFERED_COUNT = 500;

function useValues(view: string, key: string, isWanted: boolean): string[] {
  const request = reportRequest(view, { "group-by": key, limit: OFFERED_COUNT });
  const rows = useAnswer(isWanted ? request : null).value?.rows ?? [];
  return rows.map((row) => textIn(row, key)).filter(Boolean);
}

/** Chooses one value of a key. The values are fetched when the user comes near. */
export function KeyFilter({ name }: { name: string }) {
  const { filter } = useRoute();
  const [isNear, setNear] = useState(false);
  const [isFocused, setFocused] = useState(false);
  const sampled = useValues("hotspots", name, isNear || isFocused);
  // A task may have no samples of its own. Listing them all takes longer, so it comes second.
  const values = [
    ...new Set([...sampled, ...useValues("tasks", name, isFocused && name === "task")]),
  ];
  const current = filter.find((one) => equalityKey(one) === name);
  const onChange = (value: string) =>
    navigate(
      value ? filteredBy(`${name}=${value}`) : { filter: filter.filter((one) => one !== current) },
    );
  return (
    <span onPointerEnter={() => setNear(true)} onFocusIn={() => setFocused(true)}>
      <Select
        label={capitalised(name)}
        value={current?.slice(name.length + 1) ?? ""}
        options={[["", "All"], ...values.map((value): Option => [value, value])]}
        onChange={onChange}
      />
    </span>
  );
}
