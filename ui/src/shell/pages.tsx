// The views that have a page of their own, in the order of their tabs.
import type { ComponentType } from "preact";
import type { Info } from "../api/info";
import { CallersPage } from "../views/CallersPage";
import { ComparePage } from "../views/ComparePage";
import { FlamePage } from "../views/FlamePage";
import { FramesPage } from "../views/FramesPage";
import { HazardsPage } from "../views/HazardsPage";
import { SourcePage } from "../views/SourcePage";
import { SummaryPage } from "../views/SummaryPage";
import { TasksPage } from "../views/TasksPage";
import { TimelinePanel } from "../timeline/TimelinePanel";
import { TreePage } from "../views/TreePage";

interface Page {
  view: string;
  title: string;
  Page: ComponentType;
  /** It has a tab only where the result holds this. */
  needs?: keyof Info["has"];
}

export const PAGES: readonly Page[] = [
  { view: "summary", title: "Summary", Page: SummaryPage },
  { view: "bottom-up", title: "Bottom-up", Page: () => <TreePage view="bottom-up" /> },
  { view: "top-down", title: "Top-down", Page: () => <TreePage view="top-down" /> },
  { view: "callers", title: "Caller/callee", Page: CallersPage },
  { view: "flame", title: "Flame graph", Page: FlamePage },
  { view: "source", title: "Source", Page: SourcePage },
  { view: "timeline", title: "Timeline", Page: () => <TimelinePanel isPage /> },
  { view: "tasks", title: "Tasks", Page: TasksPage },
  { view: "frames", title: "Frames", Page: FramesPage },
  { view: "hazards", title: "Memory", Page: HazardsPage, needs: "bursts" },
  { view: "compare", title: "Compare", Page: ComparePage, needs: "comparison" },
];
