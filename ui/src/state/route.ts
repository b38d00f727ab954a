// All that the page shows, kept in the URL's fragment, so that back, reload and links work.
import { Store, useStore } from "./store";

/** What belongs to one view, and is dropped on the way to another. */
const VIEW_DEFAULTS = {
  group: "",
  sort: "",
  search: "",
  row: "",
  open: [] as string[],
  root: "",
  inverted: "",
  shape: "",
  file: "",
  line: "",
  address: "",
};

/** Which samples count. */
export const NO_FILTERS = { filter: [] as string[], under: [] as string[], from: "", to: "" };

const DEFAULTS = {
  view: "summary",
  ...NO_FILTERS,
  "stack-mode": "all",
  time: "cpu",
  inline: "on",
  event: "",
  attribution: "corrected",
  function: "",
  ...VIEW_DEFAULTS,
  unit: "time",
  bars: "on",
  panes: "both",
  syntax: "intel",
  zoom: "",
  range: "",
  instance: "",
  wait: "",
  folded: [] as string[],
  dock: "on",
  theme: "",
};

export type Route = Readonly<typeof DEFAULTS>;
export type RouteChange = Partial<Route>;

/** Empty where the route has the usual value. */
export const unusual = (route: Route, name: "time" | "inline" | "attribution" | "stack-mode") =>
  route[name] === DEFAULTS[name] ? "" : route[name];

function parse(fragment: string): Route {
  const given = new URLSearchParams(fragment.slice(1));
  const entries = Object.entries(DEFAULTS).map(([name, usual]): [string, string | string[]] => [
    name,
    Array.isArray(usual) ? given.getAll(name) : (given.get(name) ?? usual),
  ]);
  return { ...DEFAULTS, ...Object.fromEntries(entries) };
}

function fragmentOf(route: Route): string {
  const usual: Record<string, unknown> = DEFAULTS;
  const pairs = Object.entries(route)
    .filter(([name, value]) => value !== usual[name])
    .flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  return `#${new URLSearchParams(pairs).toString()}`;
}

const store = new Store(parse(location.hash));
/** Lags behind a pan, a zoom or a drag, so that each step of one draws the timeline alone. */
const calmStore = new Store(store.value);

function show(route: Route): void {
  store.set(route);
  calmStore.set(route);
}

addEventListener("popstate", () => {
  cancelWrite();
  show(parse(location.hash));
});

// Browsers refuse a page that rewrites its URL on every frame of a drag.
const WRITE_INTERVAL_MS = 350;
let writeTimer: number | undefined;
let isUrlBehind = false;

function cancelWrite(): void {
  clearTimeout(writeTimer);
  writeTimer = undefined;
  isUrlBehind = false;
}

function writeSoon(): void {
  isUrlBehind = writeTimer !== undefined;
  if (isUrlBehind) return;
  history.replaceState(null, "", fragmentOf(store.value));
  startInterval();
}

function startInterval(): void {
  clearTimeout(writeTimer);
  writeTimer = window.setTimeout(() => {
    writeTimer = undefined;
    calmStore.set(store.value);
    if (isUrlBehind) writeSoon();
  }, WRITE_INTERVAL_MS);
}

function changed(change: RouteChange): Route {
  const isNewView = change.view !== undefined && change.view !== store.value.view;
  return { ...store.value, ...(isNewView ? VIEW_DEFAULTS : {}), ...change };
}

/** A step that the back button undoes. */
export function navigate(change: RouteChange): void {
  const route = changed(change);
  if (fragmentOf(route) === fragmentOf(store.value)) return;
  if (isUrlBehind) history.replaceState(null, "", fragmentOf(store.value));
  cancelWrite();
  history.pushState(null, "", fragmentOf(route));
  show(route);
}

/** A small step, such as a selection, which leaves no step in the history. */
export function amend(change: RouteChange): void {
  show(changed(change));
  writeSoon();
}

/** One of many quick steps on the timeline. The URL and the other views wait until they end. */
export function move(change: Pick<RouteChange, "zoom" | "range">): void {
  store.set(changed(change));
  isUrlBehind = true;
  startInterval();
}

export const linkTo = (change: RouteChange): string => fragmentOf(changed(change));
export const currentRoute = (): Route => store.value;
export const onRouteChange = (listener: () => void) => store.subscribe(listener);
export const useMovingRoute = (): Route => useStore(store);

export function useRoute(): Route {
  useStore(calmStore);
  return store.value;
}

/** The list with `item` added, or taken out if it was there. */
export function toggled(list: readonly string[], item: string): string[] {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}
