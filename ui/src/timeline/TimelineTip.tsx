// What the pointer is on.
import { instanceRequest } from "../api/timeline";
import { useAnswer } from "../api/useAnswer";
import type { Point } from "../canvas/shapes";
import type { Fact } from "../common/Facts";
import { capitalised, formatDuration, formatMoment, formatNumber } from "../common/format";
import { Tooltip, type Tip } from "../common/Tooltip";
import { lengthOf } from "../state/span";
import { CPU_CLASSES } from "./plots";
import { contentOf, pixelAt, rowAt, timeAt, type Mark, type Scene } from "./scene";

const SHOWN_METADATA_COUNT = 12;

function markTip({ item, name, lane }: Mark, metadata: Fact[]): Tip {
  const start: Fact = [lane < 0 ? "Time" : "Start", formatMoment(item.startS)];
  const slow: Fact = ["Slow", item.isSlow && "Among the slowest 1%"];
  if (item.count === 1) {
    const duration: Fact = ["Duration", lane >= 0 && formatDuration(item.durationS)];
    return { title: name, facts: [duration, start, slow, ...metadata] };
  }
  return {
    title: `${name} and ${formatNumber(item.count - 1)} more`,
    facts: [
      ["Span", formatDuration(item.durationS)],
      start,
      slow,
      ["", "Zoom in to tell them apart"],
    ],
  };
}

function plotTip(scene: Scene, point: Point): Tip | null {
  const row = rowAt(scene, point.y);
  if (!row || row.plotHeight === 0 || point.y + scene.scrollPx > row.markersTop) return null;
  const { cpu, counter } = contentOf(scene, row) ?? {};
  const pixel = pixelAt(scene, point.x);
  const facts: Fact[] = [
    ["Time", formatMoment(timeAt(scene, point.x), lengthOf(scene.view) / scene.width)],
  ];
  for (const name of CPU_CLASSES) {
    const percent = cpu?.[name][pixel];
    if (percent !== undefined) facts.push([capitalised(name), `${percent}% of a core`]);
  }
  const [min, max] = [counter?.min[pixel] ?? null, counter?.max[pixel] ?? null];
  if (min !== null && max !== null)
    facts.push(["Value", formatNumber(min) + (max > min ? ` to ${formatNumber(max)}` : "")]);
  return { title: row.track.name, facts };
}

interface Props {
  scene: Scene;
  point: Point;
  mark: Mark | undefined;
  /** The same point, in the window. */
  client: Point;
}

export function TimelineTip({ scene, point, mark, client }: Props) {
  const id = mark?.item.count === 1 ? mark.item.id : null;
  const { value } = useAnswer(id === null ? null : instanceRequest(id), true);
  const metadata = value?.instance.id === id ? value.metadata.slice(0, SHOWN_METADATA_COUNT) : [];
  const tip = mark
    ? markTip(
        mark,
        metadata.map((one) => [one.key, one.value]),
      )
    : plotTip(scene, point);
  return tip && <Tooltip {...client} tip={tip} />;
}
