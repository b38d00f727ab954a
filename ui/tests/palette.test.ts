// The style sheet's colours, as people with each kind of dichromacy see them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";

type Matrix = readonly (readonly number[])[];

/** On linear sRGB, from Machado, Oliveira and Fernandes (2009), at full severity. */
const VISIONS: Record<string, Matrix> = {
  "usual vision": [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ],
  protanopia: [
    [0.152286, 1.052583, -0.204868],
    [0.114503, 0.786281, 0.099216],
    [-0.003882, -0.048116, 1.051998],
  ],
  deuteranopia: [
    [0.367322, 0.860646, -0.227968],
    [0.280085, 0.672501, 0.047413],
    [-0.01182, 0.04294, 0.968881],
  ],
  tritanopia: [
    [1.255528, -0.076749, -0.178779],
    [-0.078411, 0.930809, 0.147602],
    [0.004733, 0.691367, 0.3039],
  ],
};
const TO_CONES = [
  [0.4122215, 0.5363325, 0.051446],
  [0.2119035, 0.6806995, 0.107397],
  [0.0883025, 0.2817188, 0.6299787],
];
const TO_OKLAB = [
  [0.2104543, 0.7936178, -0.004072],
  [1.9779985, -2.4285922, 0.4505937],
  [0.025904, 0.7827718, -0.8086758],
];
const TO_LUMINANCE = [[0.2126, 0.7152, 0.0722]];

const times = (matrix: Matrix, vector: readonly number[]) =>
  matrix.map((row) => row.reduce((sum, weight, i) => sum + weight * (vector[i] ?? NaN), 0));

const linear = (colour: string) =>
  [1, 3, 5]
    .map((at) => parseInt(colour.slice(at, at + 2), 16) / 255)
    .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));

/** In hundredths of Oklab, where about 2 can just be noticed. */
function distance(colours: readonly string[], vision: Matrix): number {
  const [a = [], b = []] = colours
    .map((colour) => times(vision, linear(colour)).map((part) => Math.max(0, Math.min(1, part))))
    .map((seen) => times(TO_OKLAB, times(TO_CONES, seen).map(Math.cbrt)));
  return 100 * Math.hypot(...a.map((part, i) => part - (b[i] ?? NaN)));
}

/** The ratio of WCAG 2. */
function contrast(colours: readonly string[]): number {
  const lights = colours.flatMap((colour) => times(TO_LUMINANCE, linear(colour)));
  return (Math.max(...lights) + 0.05) / (Math.min(...lights) + 0.05);
}

const [common, light, dark] = readFileSync("src/styles/themes.css", "utf8")
  .split("}")
  .map((block) =>
    [...block.matchAll(/--([\w-]+): (#\w{6});/g)].map(
      ([, name = "", colour = ""]) => [name, colour] as const,
    ),
  );
const NAMES = (common ?? []).map(([name]) => name).filter((name) => name.startsWith("name-"));

/** Colours that lie side by side, and the least distance between any two of them. */
const GROUPS: [string[], number][] = [
  [["effective", "spin", "overhead", "surface"], 14],
  [["effective", "ready", "mutex", "blocked"], 14],
  [["slow", "neutral"], 14],
  [["slow", "effective"], 14],
  [["match", "neutral"], 14],
  [["bar", "total-bar"], 10],
  [NAMES, 6],
];
const TEXTS = ["text", "muted", "accent", "keyword", "type", "string", "number", "call"];

for (const [title, own = []] of Object.entries({ light, dark })) {
  const theme = new Map([...(common ?? []), ...own]);
  const coloursOf = (...names: string[]) => names.map((name) => theme.get(name) ?? "");

  void it(`keeps the ${title} theme's colours apart for every kind of colour vision`, () => {
    assert.ok(NAMES.length >= 15);
    for (const [names, least] of GROUPS) {
      const pairs = names.flatMap((a, i) => names.slice(i + 1).map((b) => [a, b]));
      for (const pair of pairs) {
        for (const [name, vision] of Object.entries(VISIONS)) {
          const seen = distance(coloursOf(...pair), vision);
          assert.ok(seen >= least, `${pair.join(" and ")} are ${seen} apart with ${name}`);
        }
      }
    }
  });

  void it(`keeps the ${title} theme's text readable`, () => {
    const pairs = [
      ...TEXTS.map((name) => [name, "surface"]),
      ...[...NAMES, "slow", "neutral", "match"].map((name) => ["on-fill", name]),
      ["warning-text", "warning"],
    ];
    for (const pair of pairs) assert.ok(contrast(coloursOf(...pair)) >= 4.5, pair.join(" on "));
  });
}
