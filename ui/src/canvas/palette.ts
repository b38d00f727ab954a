// The style sheet's colours, for canvases.
import type { Theme } from "../state/theme";

const NAME_COLOUR_COUNT = 15;

function read(theme: Theme) {
  const probe = document.body.appendChild(document.createElement("div"));
  probe.dataset.theme = theme;
  const style = getComputedStyle(probe);
  const get = (name: string) => style.getPropertyValue(`--${name}`).trim();
  const palette = {
    font: `11px ${get("sans")}`,
    surface: get("surface"),
    text: get("text"),
    muted: get("muted"),
    line: get("line"),
    faintLine: get("faint-line"),
    accent: get("accent"),
    heat: get("heat"),
    effective: get("effective"),
    spin: get("spin"),
    overhead: get("overhead"),
    ready: get("ready"),
    mutex: get("mutex"),
    blocked: get("blocked"),
    slow: get("slow"),
    counter: get("counter"),
    neutral: get("neutral"),
    match: get("match"),
    onFill: get("on-fill"),
    names: Array.from({ length: NAME_COLOUR_COUNT }, (_, i) => get(`name-${i}`)),
  };
  probe.remove();
  return palette;
}

export type Palette = ReturnType<typeof read>;

const palettes: Partial<Record<Theme, Palette>> = {};

export const paletteOf = (theme: Theme): Palette => (palettes[theme] ??= read(theme));

/** FNV-1a, so that a name has the same colour in every view and every result. */
export function hashOf(name: string): number {
  let hash = 0x811c9dc5;
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193);
  return hash >>> 12;
}

const indexOf = (name: string) => hashOf(name) % NAME_COLOUR_COUNT;

export const colourOf = (name: string, palette: Palette): string =>
  palette.names[indexOf(name)] ?? palette.neutral;

export const cssColourOf = (name: string): string => `var(--name-${indexOf(name)})`;
