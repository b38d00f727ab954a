import { useState } from "preact/hooks";
import { reportRequest, textIn } from "../api/report";
import { useAnswer } from "../api/useAnswer";
import { Select, type Option } from "../common/controls";
import { capitalised } from "../common/format";
import { equalityKey, filteredBy } from "../state/filters";
import { navigate, useRoute } from "../state/route";

const OFFERED_COUNT = 500;

/** Chooses one value of a key. The values are fetched when the user comes near. */
export function KeyFilter({ name }: { name: string }) {
  const { filter } = useRoute();
  const [isWanted, setWanted] = useState(false);
  const request = reportRequest(name === "task" ? "tasks" : "hotspots", {
    "group-by": name,
    limit: OFFERED_COUNT,
  });
  const rows = useAnswer(isWanted ? request : null).value?.rows ?? [];
  const values = rows.map((row) => textIn(row, name)).filter(Boolean);
  const current = filter.find((one) => equalityKey(one) === name);
  const onChange = (value: string) =>
    navigate(
      value ? filteredBy(`${name}=${value}`) : { filter: filter.filter((one) => one !== current) },
    );
  return (
    <span onPointerEnter={() => setWanted(true)} onFocusIn={() => setWanted(true)}>
      <Select
        label={capitalised(name)}
        value={current?.slice(name.length + 1) ?? ""}
        options={[["", "All"], ...values.map((value): Option => [value, value])]}
        onChange={onChange}
      />
    </span>
  );
}
