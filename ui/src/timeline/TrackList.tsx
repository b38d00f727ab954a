// The ruler and the tracks. Only those in view are asked for and drawn.
import { useCallback, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useInfo } from "../api/info";
import { timelineRequest, TRACK_LIMIT, type Instance, type Tracks } from "../api/timeline";
import { useAnswer } from "../api/useAnswer";
import type { Wait } from "../api/wait";
import { Canvas, type Surface } from "../canvas/Canvas";
import { runKey } from "../common/keys";
import { Warnings } from "../common/notices";
import { clamp } from "../common/numbers";
import { useSize } from "../common/useSize";
import { queryOptions } from "../state/filters";
import { useMovingRoute } from "../state/route";
import { parseSpan, secondsText } from "../state/span";
import { drawSpans } from "./draw";
import { selectionKeys } from "./keys";
import { layOut } from "./layout";
import { viewOf } from "./navigation";
import { pointerHandlers } from "./pointer";
import { drawRuler } from "./ruler";
import { boxOfPlace, type Scene } from "./scene";
import { TrackCanvas } from "./TrackCanvas";
import { TrackLabel } from "./TrackLabel";
import { useDrawnView } from "./useDrawnView";

const LABELS_PX = 220;
const RULER_PX = 20;
/** Tracks this near to the view are asked for too, so that scrolling finds them ready. */
const SPARE_PX = 80;
const WIDEST_PX = 8192;

interface Props {
  tracks: Tracks;
  runS: number;
  selected: Instance | undefined;
  wait: Wait | undefined;
  isMain: boolean;
}

export function TrackList({ tracks, runS, selected, wait, isMain }: Props) {
  const route = useMovingRoute();
  const info = useInfo();
  const ref = useRef<HTMLDivElement>(null);
  const size = useSize(ref);
  const [scrollPx, setScrollPx] = useState(0);
  const rows = useMemo(
    () => layOut(tracks.tracks, route.folded, isMain),
    [tracks, route.folded, isMain],
  );
  const near = rows
    .filter(
      ({ top, height }) =>
        top + height > scrollPx - SPARE_PX && top < scrollPx + size.height + SPARE_PX,
    )
    .slice(0, TRACK_LIMIT);
  const wanted = viewOf(route, runS);
  const width = Math.max(1, size.width - LABELS_PX);
  const request = timelineRequest({
    ...queryOptions(route),
    from: secondsText(wanted.fromS),
    to: secondsText(wanted.toS),
    width: Math.min(width, WIDEST_PX),
    tracks: near.map(({ track }) => track.id).join(","),
  });
  const { value: data, error, isCurrent } = useAnswer(width > 1 ? request : null, true);
  const view = useDrawnView(wanted, isCurrent);
  const { from, to, range } = route;
  const scene = useMemo((): Scene => {
    const kept = { fromS: Number(from), toS: to ? Number(to) : Infinity };
    const { pauses } = tracks;
    return {
      view,
      width,
      scrollPx,
      rows,
      data,
      pauses,
      kept,
      range: parseSpan(range),
      selected,
      wait,
    };
  }, [view.fromS, view.toS, width, scrollPx, rows, data, tracks, from, to, range, selected, wait]);

  useLayoutEffect(() => {
    if (isMain) ref.current?.focus();
  }, [isMain]);
  useLayoutEffect(() => {
    const box = selected && boxOfPlace(scene, selected.instance);
    if (!box || !ref.current || size.height === 0) return;
    const y = box.y + scrollPx;
    ref.current.scrollTop = clamp(scrollPx, y + 2 * box.height - size.height, y - box.height);
  }, [selected?.instance.id, size.height > 0]);

  const drawScale = useCallback(
    (surface: Surface) => {
      drawSpans(surface, { ...scene, kept: scene.view }, false);
      drawRuler(surface, scene);
    },
    [scene],
  );
  const last = rows.at(-1);
  // Under another view, that view warns of the result and of the filters.
  const general = isMain ? [...info.warnings, ...(data?.warnings ?? [])] : [];
  const own = tracks.warnings.filter((warning) => !info.warnings.includes(warning));
  const warnings = [...(error === undefined ? [] : [error]), ...general, ...own];
  return (
    <>
      <Warnings warnings={[...new Set(warnings)]} />
      <div class="ruler" style={{ paddingLeft: LABELS_PX }}>
        <div {...pointerHandlers(scene, runS, false)}>
          <Canvas width={width} height={RULER_PX} draw={drawScale} />
        </div>
      </div>
      <div
        ref={ref}
        class="scrolls tracks"
        style={{ "--labels": `${LABELS_PX}px` }}
        role="application"
        aria-label="Tracks"
        aria-busy={!isCurrent}
        tabIndex={0}
        onScroll={(event) => setScrollPx(event.currentTarget.scrollTop)}
        onKeyDown={(event) => runKey(event, selectionKeys(scene, runS))}
      >
        <div class="canvas-room" style={{ height: last ? last.top + last.height : 0 }}>
          {near.map((row) => (
            <TrackLabel key={row.track.id} scene={scene} row={row} />
          ))}
          <TrackCanvas scene={scene} height={size.height} runS={runS} />
        </div>
      </div>
    </>
  );
}
