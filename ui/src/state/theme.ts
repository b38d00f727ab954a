// Light or dark: the system's choice, unless the URL has one.
import { useRoute } from "./route";
import { Store, useStore } from "./store";

export type Theme = "light" | "dark";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = new Store<Theme>(prefersDark.matches ? "dark" : "light");
prefersDark.addEventListener("change", ({ matches }) =>
  systemTheme.set(matches ? "dark" : "light"),
);

export function useTheme(): Theme {
  const { theme } = useRoute();
  const usual = useStore(systemTheme);
  return theme === "light" || theme === "dark" ? theme : usual;
}
