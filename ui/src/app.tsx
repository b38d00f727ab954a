// The viewer's entry.
import { render } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { InfoContext, infoRequest } from "./api/info";
import { useAnswer } from "./api/useAnswer";
import { Loaded } from "./common/Loaded";
import { ConnectionNotice } from "./shell/ConnectionNotice";
import { FilterBar } from "./shell/FilterBar";
import { Header } from "./shell/Header";
import { Workspace } from "./shell/Workspace";
import { useTheme } from "./state/theme";

function App() {
  const theme = useTheme();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return (
    <>
      <ConnectionNotice />
      <Loaded answer={useAnswer(infoRequest)}>
        {(info) => (
          <InfoContext.Provider value={info}>
            <Header />
            <FilterBar />
            <Workspace />
          </InfoContext.Provider>
        )}
      </Loaded>
    </>
  );
}

// A canvas that was drawn before the font had loaded would keep the wrong one.
void Promise.allSettled([document.fonts.load("12px Inter")]).then(() =>
  render(<App />, document.body),
);
