import { useInfo } from "../api/info";
import { queryOptions } from "./filters";
import { useRoute } from "./route";

const UNAPPLIED =
  "Filters on functions, modules and lines choose samples, so they do not apply here.";

/** The query options that a view can take. A task has no stack, so it ignores filters on one. */
export function useViewOptions(view: string) {
  const all = queryOptions(useRoute());
  const { views, keys } = useInfo();
  if (!views.find(({ name }) => name === view)?.lists_annotations)
    return { options: all, warnings: [] };
  const isOnStack = (filter: string) =>
    keys.some(({ name, of }) => of === "frame" && name === /^\w+/.exec(filter)?.[0]);
  const filter = all.filter.filter((one) => !isOnStack(one));
  const isPartial = all.under.length > 0 || filter.length < all.filter.length;
  return { options: { ...all, filter, under: [] }, warnings: isPartial ? [UNAPPLIED] : [] };
}
