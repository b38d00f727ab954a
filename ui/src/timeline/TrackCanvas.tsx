import { useCallback, useLayoutEffect, useState } from "preact/hooks";
import { Canvas, Highlight, type Surface } from "../canvas/Canvas";
import { pointOf, type Point } from "../canvas/shapes";
import { drawScene } from "./draw";
import { pointerPart } from "./navigation";
import { pointerHandlers } from "./pointer";
import { markAt, type Scene } from "./scene";
import { TimelineTip } from "./TimelineTip";

export function TrackCanvas({
  scene,
  height,
  runS,
}: {
  scene: Scene;
  height: number;
  runS: number;
}) {
  const [hover, setHover] = useState<{ point: Point; client: Point }>();
  const draw = useCallback((surface: Surface) => drawScene(surface, scene), [scene]);
  const mark = hover && markAt(scene, hover.point);
  useLayoutEffect(() => {
    pointerPart.set(hover ? hover.point.x / scene.width : null);
    return () => pointerPart.set(null);
  }, [hover, scene.width]);
  return (
    <>
      <div
        class="pinned track-canvas"
        style={{ cursor: mark ? "pointer" : "" }}
        {...pointerHandlers(scene, runS, true)}
        onPointerMove={(event) => {
          const client = { x: event.clientX, y: event.clientY };
          setHover(event.buttons ? undefined : { point: pointOf(event), client });
        }}
        onPointerLeave={() => setHover(undefined)}
      >
        <Canvas width={scene.width} height={height} draw={draw} />
        {mark && <Highlight box={mark.box} />}
      </div>
      {hover && <TimelineTip scene={scene} mark={mark} {...hover} />}
    </>
  );
}
