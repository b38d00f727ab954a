// Light or dark: the system's choice, unless the URL has one.
import { currentRoute, onRouteChange } from "./route";
import { Store, useStore } from "./store";

export type Theme = "light" | "dark";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function chosenTheme(): Theme {
  const { theme } = currentRoute();
  if (theme === "light" || theme === "dark") return theme;
  return prefersDark.matches ? "dark" : "light";
}

const store = new Store(chosenTheme());
const update = () => store.set(chosenTheme());
prefersDark.addEventListener("change", update);
onRouteChange(update);

export const useTheme = (): Theme => useStore(store);
