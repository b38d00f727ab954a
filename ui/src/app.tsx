// The viewer's entry.
import { render } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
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
  const answer = useAnswer(infoRequest);
  const [hasFont, setHasFont] = useState(false);
  // A canvas that was drawn before the font had loaded would keep the wrong one.
  useLayoutEffect(() => {
    void Promise.allSettled([document.fonts.load("12px Inter")]).then(() => setHasFont(true));
  }, []);
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  if (!hasFont) return null;
  return (
    <>
      <ConnectionNotice />
      <Loaded answer={answer}>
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

render(<App />, document.body);
