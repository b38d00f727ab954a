// The function that the source and caller views are about.
import { reportRequest, textIn } from "../api/report";
import { useAnswer, type Answer } from "../api/useAnswer";
import { queryOptions } from "../state/filters";
import { hasCode } from "../state/links";
import { navigate, useRoute } from "../state/route";
import { Select } from "./controls";

const OFFERED_COUNT = 200;

export interface FunctionChoice {
  /** The route's, or else the hottest. It is "" where there is none. */
  name: string;
  offered: string[];
}

export function useFunctionChoice(isWanted = true): Answer<FunctionChoice> {
  const route = useRoute();
  const options = { ...queryOptions(route), "group-by": "function", limit: OFFERED_COUNT };
  const answer = useAnswer(isWanted ? reportRequest("hotspots", options) : null);
  const offered = answer.value?.rows.map((row) => textIn(row, "function")).filter(hasCode) ?? [];
  const name = route.function || (offered[0] ?? "");
  return { ...answer, value: name || answer.value ? { name, offered } : undefined };
}

export function FunctionChooser({ choice }: { choice: FunctionChoice }) {
  return (
    <Select
      label="Function"
      isPlain
      value={choice.name}
      options={choice.offered.map((name) => [name, name])}
      onChange={(name) => navigate({ function: name, file: "", line: "", address: "", row: "" })}
    />
  );
}
