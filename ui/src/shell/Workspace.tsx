// The view that the route names, with the timeline under it.
import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { messageOf } from "../api/client";
import { useInfo } from "../api/info";
import { capitalised } from "../common/format";
import { Icon } from "../common/Icon";
import { useKeys } from "../common/keys";
import { Failure } from "../common/notices";
import { Split } from "../common/Split";
import { amend, useRoute } from "../state/route";
import { TimelinePanel } from "../timeline/TimelinePanel";
import { ReportPage } from "../views/ReportPage";
import { PAGES } from "./pages";

function View({ view }: { view: string }) {
  const error: unknown = useErrorBoundary()[0];
  const { name } = useInfo();
  const page = PAGES.find((one) => one.view === view);
  useLayoutEffect(() => {
    document.title = `${page?.title ?? capitalised(view)} · ${name} · hotspur`;
  }, [page, view, name]);
  if (error)
    return <Failure message={`The viewer failed: ${messageOf(error)}. Reload the page.`} />;
  return <main class="pane">{page ? <page.Page /> : <ReportPage name={view} />}</main>;
}

export function Workspace() {
  const { view, dock } = useRoute();
  const { has, has_time } = useInfo();
  useLayoutEffect(() => {
    if (has.comparison && !location.hash) amend({ view: "compare" });
  }, [has]);
  const hasDock = view !== "timeline" && has_time;
  useKeys({ t: () => amend({ dock: dock === "on" ? "off" : "on" }) });
  return (
    <>
      <Split
        direction="column"
        share={has.tasks || has.frames ? 0.34 : 0.22}
        first={<View key={view} view={view} />}
        second={hasDock && dock === "on" && <TimelinePanel />}
      />
      {hasDock && dock !== "on" && (
        <button class="closed-dock" title="Show it (t)" onClick={() => amend({ dock: "on" })}>
          Timeline <Icon name="up" />
        </button>
      )}
    </>
  );
}
