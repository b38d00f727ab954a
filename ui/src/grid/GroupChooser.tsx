import { useInfo } from "../api/info";
import { Chip, Select, type Option } from "../common/controls";
import { capitalised } from "../common/format";
import { navigate, useRoute } from "../state/route";

const labelOf = (keys: string) =>
  keys
    .split(",")
    .map((key) => capitalised(key.replaceAll("_", " ")))
    .join(" / ");

/** The keys that the route groups by. */
const groupKeys = (group: string, usual: string): string[] =>
  (group || usual).split(",").filter(Boolean);

/** Any list of keys: each choice goes in front of the others, as the outermost level. */
export function GroupChooser({ usual }: { usual: string }) {
  const { group } = useRoute();
  const chosen = groupKeys(group, usual);
  const set = (keys: string[]) => navigate({ group: keys.join(","), row: "", open: [], root: "" });
  const offered = useInfo()
    .keys.filter(({ name, is_prefix }) => is_prefix || !chosen.includes(name))
    .map(({ name, is_prefix }): Option => [name, is_prefix ? "Metadata…" : labelOf(name)]);
  const add = (key: string) => {
    const rest = key.endsWith(".") ? prompt("Which key of the tasks' metadata?") : "";
    if (key && rest !== null) set([key + rest, ...chosen]);
  };
  return (
    <>
      <Select label="Group by" value="" options={[["", ""], ...offered]} onChange={add} />
      <span class="group-keys">
        {chosen.map((key) => (
          <Chip
            key={key}
            text={labelOf(key)}
            onRemove={() => set(chosen.filter((other) => other !== key))}
          />
        ))}
      </span>
    </>
  );
}
