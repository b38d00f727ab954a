// The timeline's buttons, and the keys that do the same.
import { useInfo } from "../api/info";
import type { Instance } from "../api/timeline";
import { Button, Spacer } from "../common/controls";
import { capitalised, formatDuration } from "../common/format";
import { useKeys } from "../common/keys";
import { amend, navigate, useMovingRoute } from "../state/route";
import { lengthOf, parseSpan, spanText, type Span } from "../state/span";
import { PAN_STEP } from "./keys";
import { applyRange, pan, pointerPart, viewOf, zoom } from "./navigation";
import { CPU_CLASSES } from "./plots";
import { OFF_STATES } from "./states";

const ZOOM_STEP = 1.6;

export function Legend({ names }: { names: readonly string[] }) {
  return (
    <>
      {names.map((name) => (
        <span key={name} class="legend">
          <span class="swatch" style={{ background: `var(--${name})` }} />
          {capitalised(name)}
        </span>
      ))}
    </>
  );
}

function RangeTools({ range }: { range: Span }) {
  const z = () => applyRange(range, "zoom");
  const f = () => applyRange(range, "filter");
  const b = () => applyRange(range, "both");
  useKeys({ z, f, b });
  return (
    <>
      <b class="range-length">{formatDuration(lengthOf(range))}</b>
      <div class="segments">
        <Button title="Zoom to the range (z)" onClick={z}>
          Zoom in
        </Button>
        <Button title="Keep only the range, in every view (f)" onClick={f}>
          Filter by it
        </Button>
        <Button title="Zoom in and filter (b)" onClick={b}>
          Both
        </Button>
      </div>
    </>
  );
}

interface Props {
  runS: number;
  selected: Instance | undefined;
  isPage: boolean;
}

export function TimelineTools({ runS, selected, isPage }: Props) {
  const route = useMovingRoute();
  const { has } = useInfo();
  const range = parseSpan(route.range);
  const zoomIn = () => zoom(ZOOM_STEP, pointerPart.value ?? 0.5, runS);
  const zoomOut = () => zoom(1 / ZOOM_STEP, pointerPart.value ?? 0.5, runS);
  const showAll = () => navigate({ zoom: "" });
  const markRange = () => {
    const { start_s: fromS = null, duration_s: durationS } = selected?.instance ?? {};
    const span =
      fromS !== null && durationS ? { fromS, toS: fromS + durationS } : viewOf(route, runS);
    amend({ range: spanText(span) });
  };
  useKeys({
    w: zoomIn,
    s: zoomOut,
    a: () => pan(-PAN_STEP, runS),
    d: () => pan(PAN_STEP, runS),
    0: showAll,
    r: markRange,
    Escape: () => amend(range ? { range: "" } : { instance: "", wait: "" }),
  });
  return (
    <>
      {range ? (
        <RangeTools range={range} />
      ) : (
        <span class="muted cut">
          Drag to choose a range. Ctrl+wheel or W and S zoom; A and D pan.
        </span>
      )}
      <Spacer />
      <Legend names={[...CPU_CLASSES, ...(has.waits ? OFF_STATES : [])]} />
      <span class="zoom-buttons">
        <Button icon="minus" title="Zoom out (s)" disabled={!route.zoom} onClick={zoomOut} />
        <Button icon="plus" title="Zoom in (w)" onClick={zoomIn} />
        <Button
          icon="fit"
          title="Show the whole run (0)"
          disabled={!route.zoom}
          onClick={showAll}
        />
        {!isPage && (
          <Button
            icon="down"
            title="Hide the timeline (t)"
            onClick={() => amend({ dock: "off" })}
          />
        )}
      </span>
    </>
  );
}
