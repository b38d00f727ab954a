// A tree as bars on a canvas, with a selected one, a tooltip and zoom.
import { useCallback, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { LeftOut, Tree, TreeNode, TreeView } from "../api/tree";
import { Canvas, Highlight, type Surface } from "../canvas/Canvas";
import { colourOf, hashOf } from "../canvas/palette";
import {
  contains,
  fillBox,
  labelBox,
  nameBox,
  outlineBox,
  pointOf,
  type Box,
  type Point,
} from "../canvas/shapes";
import { formatAmount, formatNumber, formatPercent } from "../common/format";
import { runKey, type KeyActions } from "../common/keys";
import { shortName } from "../common/names";
import { clamp } from "../common/numbers";
import { Tooltip, type Tip } from "../common/Tooltip";
import { useSize } from "../common/useSize";
import { hasCode } from "../state/links";
import { amend, navigate, useRoute } from "../state/route";
import { parentPath } from "../tree/paths";
import { barsOf, type Bar } from "./layout";

const LEVEL_PX = 19;
const MARGIN_PX = 8;
const SHOWN_LEVELS_ABOVE = 5;

/** In place of the usual colour and facts of a node's bar. */
export interface Decoration {
  colour: (node: TreeNode, surface: Surface) => string;
  facts: (node: TreeNode) => Tip["facts"];
}

const smallerText = ({ count }: LeftOut) => `${formatNumber(count)} smaller`;

function tipOf({ node, leftOut }: Bar, tree: Tree, decoration?: Decoration): Tip {
  if (node && decoration) return { title: node.name, facts: decoration.facts(node) };
  const share = (amount: number | null, percent: number) =>
    amount ? `${formatAmount(amount, tree.event)} (${formatPercent(percent)})` : "";
  if (leftOut)
    return {
      title: smallerText(leftOut),
      facts: [
        ["Together", share(leftOut.size, leftOut.percent)],
        ["", "Click to list them"],
      ],
    };
  if (!node) return { title: "All", facts: [["Total", formatAmount(tree.whole, tree.event)]] };
  return {
    title: node.name,
    facts: [
      ["Total", share(node.total, node.total_percent)],
      ["Self", share(node.self, node.self_percent)],
      ["Module", node.values.module],
      ["Inlined", node.inlined === "no" ? "" : node.inlined],
    ],
  };
}

function drawLabel(surface: Surface, box: Box, { node, leftOut }: Bar): void {
  const { onFill, text } = surface.palette;
  if (leftOut) labelBox(surface, box, smallerText(leftOut), text);
  else if (node && !node.group) nameBox(surface, box, shortName(node.name), onFill);
  else labelBox(surface, box, node?.name ?? "All", onFill);
}

/** The module picks the hue, and the name a shade of it. A search greys out all but its matches. */
function colourOfBar({ node, leftOut }: Bar, isSearching: boolean, { palette }: Surface): string {
  if (leftOut) return palette.line;
  if (isSearching && node?.is_match) return palette.match;
  if (isSearching || !node || node.group || !hasCode(node.name)) return palette.neutral;
  const hue = colourOf(node.values.module ?? node.name, palette);
  return `color-mix(in srgb, ${hue}, white ${15 + (hashOf(node.name) % 5) * 6}%)`;
}

function arrowKeys(bars: readonly Bar[], selected: Bar | undefined): KeyActions {
  const move = (bar: Bar | undefined) => () => amend(bar ? { row: bar.path } : {});
  const level = bars.filter((bar) => bar.level === selected?.level);
  const at = selected ? level.indexOf(selected) : -1;
  return {
    ArrowLeft: move(level[at - 1]),
    ArrowRight: move(level[at + 1]),
    ArrowUp: move(bars.find((bar) => bar.path === parentPath(selected?.path ?? ""))),
    ArrowDown: move(bars.find((bar) => bar.level > 0 && parentPath(bar.path) === selected?.path)),
  };
}

function zoomTo(path: string | undefined): void {
  if (path !== undefined) navigate({ root: path, row: "" });
}

interface Props {
  tree: Tree;
  view: TreeView;
  decoration?: Decoration;
}

export function FlameGraph({ tree, view, decoration }: Props) {
  const { root, row, search, group } = useRoute();
  const ref = useRef<HTMLDivElement>(null);
  const size = useSize(ref);
  const [topPx, setTopPx] = useState(0);
  const [hover, setHover] = useState<{ bar: Bar; x: number; y: number }>();
  const bars = useMemo(() => barsOf(tree, view), [tree, view]);
  const levelCount = bars.reduce((most, bar) => Math.max(most, bar.level + 1), 0);
  const selected = bars.find((bar) => bar.path === (row || root));

  const room = size.width - 2 * MARGIN_PX;
  const boxOf = (bar: Bar) => ({
    x: MARGIN_PX + bar.left * room,
    y: MARGIN_PX + bar.level * LEVEL_PX - topPx,
    width: Math.max(bar.width * room - 1, 0.6),
    height: LEVEL_PX - 1,
  });
  const barAt = (point: Point) => bars.find((bar) => contains(boxOf(bar), point, 0.5));
  const drawBars = (surface: Surface) => {
    for (const bar of bars) {
      const box = boxOf(bar);
      if (box.y < -LEVEL_PX || box.y > surface.height) continue;
      surface.context.globalAlpha = bar.isAbove ? 0.7 : 1;
      const decorated = bar.node && decoration?.colour(bar.node, surface);
      fillBox(surface, box, decorated ?? colourOfBar(bar, search !== "", surface));
      surface.context.globalAlpha = 1;
      drawLabel(surface, box, bar);
    }
    if (selected?.level) outlineBox(surface, boxOf(selected), surface.palette.text, 2);
  };

  const draw = useCallback(drawBars, [bars, selected, search, room, topPx]);

  useLayoutEffect(() => ref.current?.focus(), []);
  // Of the frames above the one zoomed to, only the nearest stay in view.
  const zoomedTopPx = Math.max(0, tree.trail.length - SHOWN_LEVELS_ABOVE) * LEVEL_PX;
  useLayoutEffect(() => {
    ref.current?.scrollTo({ top: zoomedTopPx });
  }, [zoomedTopPx, size.height > 0]);
  useLayoutEffect(() => {
    if (!ref.current || !selected || !row || size.height === 0) return;
    const y = selected.level * LEVEL_PX;
    ref.current.scrollTop = clamp(ref.current.scrollTop, y + 6 * LEVEL_PX - size.height, y);
  }, [selected?.path, size.height > 0]);

  const enter = (bar: Bar | undefined) => {
    const parent = parentPath(bar?.path ?? "");
    if (bar?.leftOut) navigate({ view, group, row: parent, open: parent ? [parent] : [] });
    else zoomTo(bar?.path);
  };
  const keys = {
    ...arrowKeys(bars, selected),
    Enter: () => enter(selected),
    Escape: () => zoomTo(parentPath(root)),
  };
  return (
    <div
      ref={ref}
      class="scrolls flame"
      style={{ cursor: hover ? "pointer" : "" }}
      role="application"
      aria-label={`Flame graph, at ${selected?.leftOut ? smallerText(selected.leftOut) : (selected?.node?.name ?? "the top")}`}
      data-is-main
      tabIndex={0}
      onScroll={(event) => setTopPx(event.currentTarget.scrollTop)}
      onKeyDown={(event) => runKey(event, keys)}
      onClick={(event) => {
        enter(barAt(pointOf(event)));
        setHover(undefined);
      }}
      onPointerMove={(event) => {
        const bar = barAt(pointOf(event));
        setHover(bar && { bar, x: event.clientX, y: event.clientY });
      }}
      onPointerLeave={() => setHover(undefined)}
    >
      <div
        style={{
          height: Math.max(levelCount * LEVEL_PX + 2 * MARGIN_PX, zoomedTopPx + size.height),
        }}
        class="canvas-room"
      >
        <div class="pinned">
          <Canvas {...size} draw={draw} />
          {hover && bars.includes(hover.bar) && <Highlight box={boxOf(hover.bar)} />}
        </div>
      </div>
      {hover && <Tooltip {...hover} tip={tipOf(hover.bar, tree, decoration)} />}
    </div>
  );
}
