import { useLayoutEffect, useState } from "preact/hooks";

/** Whether the condition has held for that long without a break. */
export function useLasting(holds: boolean, leastMs: number): boolean {
  const [hasLasted, setLasted] = useState(false);
  useLayoutEffect(() => {
    const timer = holds ? setTimeout(() => setLasted(true), leastMs) : undefined;
    if (!holds) setLasted(false);
    return () => clearTimeout(timer);
  }, [holds, leastMs]);
  return holds && hasLasted;
}
