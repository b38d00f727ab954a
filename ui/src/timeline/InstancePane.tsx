// The selected task, frame or marker: its facts, its relations and the samples inside it.
import { numberIn, reportRequest, textIn } from "../api/report";
import type { Instance, Place } from "../api/timeline";
import { useAnswer, type Answer } from "../api/useAnswer";
import { Button, Spacer } from "../common/controls";
import { Facts, type Fact } from "../common/Facts";
import { capitalised, formatDuration, formatMoment, formatNumber } from "../common/format";
import { Link } from "../common/Link";
import { Loaded } from "../common/Loaded";
import { Pane } from "../common/Pane";
import { filteredBy, queryOptions } from "../state/filters";
import { hasCode, toSource } from "../state/links";
import { amend, NO_FILTERS, useRoute } from "../state/route";
import { around, spanText, timeFilter } from "../state/span";
import { goTo } from "./navigation";

const SHOWN_FUNCTION_COUNT = 6;

/** How a relation reads from its head, and from its tail. */
const RELATIONS: Record<string, [string, string]> = {
  is_dependent_on: ["Depends on", "Needed by"],
  is_sibling_of: ["Sibling of", "Sibling of"],
  is_parent_of: ["Parent of", "Child of"],
  is_child_of: ["Child of", "Parent of"],
  is_continuation_of: ["Continues", "Continued as"],
  is_continued_by: ["Continued as", "Continues"],
  is_predecessor_to: ["Precedes", "Follows"],
};

const nameOf = ({ id, kind, name }: Place) =>
  kind === "frame" ? capitalised(name ?? kind) : (name ?? `Instance ${id}`);

function factsOf(one: Instance, runS: number): Fact[] {
  const { kind, domain, start_s, duration_s } = one.instance;
  const link = (place: Place) =>
    place.kind === "unknown" ? nameOf(place) : <Link to={goTo(place, runS)}>{nameOf(place)}</Link>;
  const duration = kind !== "marker" && duration_s !== null && formatDuration(duration_s);
  const leftOutCount = one.relation_count - one.relations.length;
  return [
    ["Duration", duration && `${duration}${one.is_unended ? ", and it never ended" : ""}`],
    ["Self", one.self_s !== null && one.self_s !== duration_s && formatDuration(one.self_s)],
    ["Start", start_s !== null && formatMoment(start_s)],
    ["Thread", one.thread],
    ["Domain", domain],
    [
      "Group",
      one.group && (
        <Link to={{ view: "tasks", ...filteredBy(`group=${one.group}`) }}>{one.group}</Link>
      ),
    ],
    ["Parent", one.parent && link(one.parent)],
    ...one.relations.map(({ relation, is_head, other }): Fact => [
      RELATIONS[relation]?.[is_head ? 0 : 1] ?? capitalised(relation),
      link(other),
    ]),
    ["", leftOutCount > 0 && `and ${formatNumber(leftOutCount)} more relations`],
    ...one.metadata.map(({ key, value }): Fact => [key, value]),
  ];
}

function SamplesInside({ samples }: { samples: NonNullable<Instance["samples"]> }) {
  const inside = {
    ...NO_FILTERS,
    filter: samples.filter,
    ...timeFilter({ fromS: samples.from, toS: samples.to }),
  };
  const options = { ...queryOptions({ ...useRoute(), ...inside }), limit: SHOWN_FUNCTION_COUNT };
  const report = useAnswer(reportRequest("hotspots", options), true).value;
  const rows = report?.rows.filter((row) => numberIn(row, "self_s"));
  if (!rows) return null;
  if (rows.length === 0) return <p class="muted">No sample fell inside it.</p>;
  return (
    <section aria-label="Samples inside">
      <h3>
        Samples inside <Link to={{ ...inside, view: "top-down" }}>Show as a tree</Link>
      </h3>
      <Facts
        facts={rows.map((row) => {
          const name = textIn(row, "function");
          const label = hasCode(name) ? <Link to={toSource(name)}>{name}</Link> : name;
          return [formatDuration(numberIn(row, "self_s") ?? 0), label];
        })}
      />
    </section>
  );
}

export function InstancePane({ answer, runS }: { answer: Answer<Instance>; runS: number }) {
  const place = answer.value?.instance;
  const zoom = () =>
    amend({ zoom: spanText(around(place?.start_s ?? 0, place?.duration_s ?? runS)) });
  const aside = (
    <>
      {place && <span class="tag">{place.kind}</span>}
      <Spacer />
      <span class="zoom-buttons">
        <Button icon="search" title="Zoom to it" onClick={zoom} />
        <Button icon="close" title="Close (Esc)" onClick={() => amend({ instance: "" })} />
      </span>
    </>
  );
  return (
    <Pane title={place ? nameOf(place) : "Selection"} aside={aside}>
      <Loaded answer={answer}>
        {(one) => (
          <div class="scrolls details">
            <Facts facts={factsOf(one, runS)} />
            {one.samples && <SamplesInside samples={one.samples} />}
          </div>
        )}
      </Loaded>
    </Pane>
  );
}
