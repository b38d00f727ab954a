import { useInfo } from "../api/info";
import { queryOptions } from "./filters";
import { useRoute } from "./route";

/** A frame covers all the threads of its process. */
const NOT_OF_FRAMES = ["thread", "fiber", "task", "own_task", "group", "track"];

const keyOf = (filter: string) => /^\w+/.exec(filter)?.[0] ?? "";

/** The query options that a view can take. A task has no stack, so it ignores filters on one. */
export function useViewOptions(view: string) {
  const all = queryOptions(useRoute());
  const { views, keys } = useInfo();
  if (!views.find(({ name }) => name === view)?.lists_annotations)
    return { options: all, warnings: [] };
  const unusable = [
    ...keys.filter(({ of }) => of === "frame").map(({ name }) => name),
    ...(view === "frames" ? NOT_OF_FRAMES : []),
  ];
  const filter = all.filter.filter((one) => !unusable.includes(keyOf(one)));
  const ignored = [
    ...all.filter.filter((one) => !filter.includes(one)),
    ...all.under.map((name) => `under ${name}`),
  ];
  const warning = `This list is not of samples, so it ignores: ${ignored.join(", ")}.`;
  return { options: { ...all, filter, under: [] }, warnings: ignored.length > 0 ? [warning] : [] };
}
