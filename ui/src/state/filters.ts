// The part of the route that chooses samples, as the options of a query.
import { currentRoute, unusual, type Route, type RouteChange } from "./route";

export const hasFilters = ({ filter, under, from, to }: Route): boolean =>
  filter.length > 0 || under.length > 0 || from !== "" || to !== "";

/** The usual values are left out, so that the server finds the answers that it has prepared. */
export function queryOptions(route: Route) {
  const { filter, under, from, to, event } = route;
  return {
    filter,
    under,
    from,
    to,
    time: unusual(route, "time"),
    inline: unusual(route, "inline"),
    attribution: unusual(route, "attribution"),
    event,
    "stack-mode": unusual(route, "stack-mode"),
  };
}

/** "thread" of "thread=main", and undefined for another kind of test. */
export const equalityKey = (filter: string): string | undefined => /^([\w.]+)=/.exec(filter)?.[1];

/** The filters with KEY=VALUE in place of any other value of that key. */
export function filtersWith(filters: readonly string[], added: readonly string[]): string[] {
  const keys = added.map(equalityKey).filter(Boolean);
  const kept = filters.filter((one) => !keys.includes(equalityKey(one)) && !added.includes(one));
  return [...kept, ...added];
}

export const filteredBy = (...added: string[]): RouteChange => ({
  filter: filtersWith(currentRoute().filter, added),
});
