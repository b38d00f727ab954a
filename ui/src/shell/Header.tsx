import { pendingCount } from "../api/client";
import { useInfo } from "../api/info";
import { Button, Select, type Option } from "../common/controls";
import { capitalised } from "../common/format";
import { useKeys } from "../common/keys";
import { Link } from "../common/Link";
import { useLasting } from "../common/useLasting";
import { amend, navigate, useRoute } from "../state/route";
import { useStore } from "../state/store";
import { useTheme } from "../state/theme";
import { Help } from "./Help";
import { PAGES } from "./pages";

const hasPage = (view: string) => PAGES.some((page) => page.view === view);

const PROGRESS_DELAY_MS = 200;

/** A delay in the style sheet would have the browser paint the page again for every request. */
function Progress() {
  const isBusy = useStore(pendingCount) > 0;
  const isShown = useLasting(isBusy, PROGRESS_DELAY_MS);
  return <div class={isShown ? "progress sweeps" : "progress"} aria-busy={isBusy} />;
}

function Tabs() {
  const { view } = useRoute();
  const { views, has } = useInfo();
  const tabs = PAGES.filter((page) => !page.needs || has[page.needs] || page.view === view);
  const others = views
    .filter(({ name }) => !hasPage(name))
    .map(({ name }): Option => [name, capitalised(name)]);
  useKeys(
    Object.fromEntries(
      PAGES.map((page, index) => [index + 1, () => navigate({ view: page.view })]),
    ),
  );
  return (
    <nav class="tabs" aria-label="Views">
      {tabs.map((page) => (
        <Link key={page.view} class="tab" to={{ view: page.view }} isCurrent={page.view === view}>
          {page.title}
        </Link>
      ))}
      <Select
        label="More"
        value={hasPage(view) ? "" : view}
        options={[["", ""], ...others]}
        onChange={(chosen) => navigate({ view: chosen || view })}
      />
    </nav>
  );
}

export function Header() {
  const { name, command, warnings } = useInfo();
  const otherTheme = useTheme() === "dark" ? "light" : "dark";
  return (
    <header class="header">
      <div class="brand">
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <path d="M1 11h14v4H1zM3 6h9v4H3zM5 1h4v4H5z" />
        </svg>
        hotspur
      </div>
      <Tabs />
      <div class="result-name cut" title={command}>
        {name} <span class="muted">{command}</span>
      </div>
      {warnings.length > 0 && (
        <Button
          title="The result is incomplete. Read what has been written since."
          onClick={() => location.reload()}
        >
          Refresh
        </Button>
      )}
      <Button
        icon="theme"
        title={`Switch to the ${otherTheme} theme`}
        onClick={() => amend({ theme: otherTheme })}
      />
      <Help />
      <Progress />
    </header>
  );
}
