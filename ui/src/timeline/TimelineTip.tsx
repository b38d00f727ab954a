// What the pointer is on.
import { instanceRequest } from "../api/timeline";
import { useAnswer } from "../api/useAnswer";
import type { Wait } from "../api/wait";
import type { Point } from "../canvas/shapes";
import type { Fact } from "../common/Facts";
import { capitalised, formatDuration, formatMoment, formatNumber } from "../common/format";
import { shortName } from "../common/names";
import { Tooltip, type Tip } from "../common/Tooltip";
import { useRoute } from "../state/route";
import { lengthOf } from "../state/span";
import { CPU_CLASSES } from "./plots";
import { contentOf, pixelAt, rowAt, timeAt, type Mark, type Scene } from "./scene";
import { holderState, stripBox, titleOf, waitFacts, waitPlaceAt, waitRequestAt } from "./states";

const SHOWN_METADATA_COUNT = 12;
const SHOWN_FRAME_COUNT = 8;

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
  // Samples are placed only roughly, so a pixel can hold more than was possible.
  const sum = CPU_CLASSES.reduce((total, name) => total + (cpu?.[name][pixel] ?? 0), 0);
  const scale = cpu && sum > cpu.peak ? cpu.peak / sum : 1;
  for (const name of CPU_CLASSES) {
    const percent = cpu?.[name][pixel];
    if (percent !== undefined)
      facts.push([capitalised(name), `${Math.round(10 * percent * scale) / 10}% of a core`]);
  }
  const [min, max] = [counter?.min[pixel] ?? null, counter?.max[pixel] ?? null];
  if (min !== null && max !== null)
    facts.push(["Value", formatNumber(min) + (max > min ? ` to ${formatNumber(max)}` : "")]);
  return { title: row.track.name, facts };
}

/** The innermost frames, one a line. */
function stackFact(label: string, frames: Wait["frames"]): Fact {
  const names = frames.slice(0, SHOWN_FRAME_COUNT).map((frame) => shortName(frame.function));
  const lines = frames.length > names.length ? [...names, "…"] : names;
  return [
    label,
    names.length > 0 &&
      lines.map((name, i) => (
        <div key={i} class="cut">
          {name}
        </div>
      )),
  ];
}

function waitTip(wait: Wait): Tip {
  const { holder, reason } = wait;
  const who = holder && [holder.thread, holderState(holder)].filter(Boolean).join(", ");
  return {
    title: titleOf(wait),
    facts: [
      ...waitFacts(wait),
      stackFact("Stack", wait.frames),
      [reason === "mutex" ? "Holder" : "Waited for", who],
      stackFact("It was in", holder?.frames ?? []),
      ["", who && "Click for a link to it"],
    ],
  };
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
  const place = mark ? "" : waitPlaceAt(scene, point);
  const wait = useAnswer(waitRequestAt(place, useRoute()), true).value?.wait;
  // The answer may be that for an earlier point.
  const box =
    place &&
    wait?.track === rowAt(scene, point.y)?.track.id &&
    wait &&
    stripBox(scene, wait.track, wait);
  if (wait && box && point.x >= box.x - 1 && point.x <= box.x + box.width)
    return <Tooltip {...client} tip={waitTip(wait)} />;
  const tip = mark
    ? markTip(
        mark,
        metadata.map((one) => [one.key, one.value]),
      )
    : plotTip(scene, point);
  return tip && <Tooltip {...client} tip={tip} />;
}
