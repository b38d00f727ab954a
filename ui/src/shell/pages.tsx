// The views that have a page of their own, in the order of their tabs.
import type { ComponentType } from "preact";
import { CallersPage } from "../views/CallersPage";
import { FlamePage } from "../views/FlamePage";
import { FramesPage } from "../views/FramesPage";
import { SourcePage } from "../views/SourcePage";
import { SummaryPage } from "../views/SummaryPage";
import { TasksPage } from "../views/TasksPage";
import { TimelinePanel } from "../timeline/TimelinePanel";
import { TreePage } from "../views/TreePage";

export const PAGES: readonly { view: string; title: string; Page: ComponentType }[] = [
  { view: "summary", title: "Summary", Page: SummaryPage },
  { view: "bottom-up", title: "Bottom-up", Page: () => <TreePage view="bottom-up" /> },
  { view: "top-down", title: "Top-down", Page: () => <TreePage view="top-down" /> },
  { view: "callers", title: "Caller/callee", Page: CallersPage },
  { view: "flame", title: "Flame graph", Page: FlamePage },
  { view: "source", title: "Source", Page: SourcePage },
  { view: "timeline", title: "Timeline", Page: () => <TimelinePanel isPage /> },
  { view: "tasks", title: "Tasks", Page: TasksPage },
  { view: "frames", title: "Frames", Page: FramesPage },
];
