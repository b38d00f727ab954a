// The timeline, under a view or as a page.
import { useInfo } from "../api/info";
import { instanceRequest, tracksRequest } from "../api/timeline";
import { useAnswer } from "../api/useAnswer";
import { Loaded } from "../common/Loaded";
import { Pane } from "../common/Pane";
import { Split } from "../common/Split";
import { useRoute } from "../state/route";
import { InstancePane } from "./InstancePane";
import { waitRequestAt } from "./states";
import { TimelineTools } from "./TimelineTools";
import { TrackList } from "./TrackList";
import { WaitPane } from "./WaitPane";

const SHORTEST_RUN_S = 1e-6;

export function TimelinePanel({ isPage = false }: { isPage?: boolean }) {
  const route = useRoute();
  const { instance } = route;
  const runS = Math.max(useInfo().duration_s, SHORTEST_RUN_S);
  const tracks = useAnswer(tracksRequest);
  const answer = useAnswer(instance ? instanceRequest(instance) : null, true);
  const selected = instance ? answer.value : undefined;
  const waitAnswer = useAnswer(waitRequestAt(route.wait, route), true);
  const wait = (route.wait && waitAnswer.value?.wait) || undefined;
  const timeline = (
    <Pane
      title="Timeline"
      aside={<TimelineTools runS={runS} selected={selected} isPage={isPage} />}
    >
      <Loaded answer={tracks}>
        {(loaded) => (
          <TrackList tracks={loaded} runS={runS} selected={selected} wait={wait} isMain={isPage} />
        )}
      </Loaded>
    </Pane>
  );
  return (
    <Split
      direction={isPage ? "column" : "row"}
      share={isPage ? 0.3 : 0.42}
      first={timeline}
      second={
        instance ? (
          <InstancePane answer={answer} runS={runS} />
        ) : (
          wait && <WaitPane answer={waitAnswer} />
        )
      }
    />
  );
}
