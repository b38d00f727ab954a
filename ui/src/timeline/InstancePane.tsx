// The selected task, frame or marker: its facts, its relations and the samples inside it.
import type { ComponentChildren } from "preact";
import { numberIn, reportRequest, textIn } from "../api/report";
import type { Instance, Place } from "../api/timeline";
import { useAnswer, type Answer } from "../api/useAnswer";
import { Button, Spacer } from "../common/controls";
import { Facts, type Fact } from "../common/Facts";
import { capitalised, formatDuration, formatMoment, formatNumber } from "../common/format";
import { Link } from "../common/Link";
import { Loaded } from "../common/Loaded";
import { fittingName, shortName } from "../common/names";
import { Pane } from "../common/Pane";
import { filteredBy, queryOptions } from "../state/filters";
import { hasCode, toSource } from "../state/links";
import { amend, NO_FILTERS, useRoute } from "../state/route";
import { around, spanText, timeFilter } from "../state/span";
import { goTo } from "./navigation";

const SHOWN_FUNCTION_COUNT = 6;
const NAME_LENGTH = 48;
const PARENT = "Parent";

/** How a relation reads from its head, and from its tail. */
const RELATIONS: Record<string, [string, string]> = {
  is_dependent_on: ["Depends on", "Needed by"],
  is_sibling_of: ["Sibling of", "Sibling of"],
  is_parent_of: ["Child", PARENT],
  is_child_of: [PARENT, "Child"],
  is_continuation_of: ["Continues", "Continued as"],
  is_continued_by: ["Continued as", "Continues"],
  is_predecessor_to: ["Precedes", "Follows"],
};

const nameOf = ({ id, kind, name }: Place) =>
  kind === "frame" ? capitalised(name ?? kind) : (name ?? `Instance ${id}`);

function Section(props: { title: string; aside?: ComponentChildren; facts: Fact[] }) {
  if (props.facts.length === 0) return null;
  return (
    <section aria-label={props.title}>
      <h3>
        {props.title} {props.aside}
      </h3>
      <Facts facts={props.facts} />
    </section>
  );
}

function factsOf(one: Instance): Fact[] {
  const { kind, domain, thread, start_s, duration_s } = one.instance;
  const duration = kind !== "marker" && duration_s !== null && formatDuration(duration_s);
  return [
    ["Duration", duration && `${duration}${one.is_unended ? ", and it never ended" : ""}`],
    ["Self", one.self_s !== null && one.self_s !== duration_s && formatDuration(one.self_s)],
    ["Start", start_s !== null && formatMoment(start_s)],
    ["Thread", thread],
    ["Domain", domain],
    [
      "Group",
      one.group && (
        <Link to={{ view: "tasks", ...filteredBy(`group=${one.group}`) }}>{one.group}</Link>
      ),
    ],
  ];
}

/** Many relatives share a name, so each says where and when it ran. */
function Relative({ place, runS }: { place: Place; runS: number }) {
  const { thread, start_s, duration_s } = place;
  if (start_s === null) return <>{nameOf(place)}, which never began</>;
  const time = `at ${formatMoment(start_s)}${duration_s ? ` for ${formatDuration(duration_s)}` : ""}`;
  return (
    <>
      <Link to={goTo(place, runS)} title={nameOf(place)}>
        {fittingName(nameOf(place), NAME_LENGTH)}
      </Link>
      <div class="muted">{thread ? `${thread}, ${time}` : time}</div>
    </>
  );
}

function relativesOf({ parent, relations, relation_count }: Instance, runS: number): Fact[] {
  const stated = relations.map(({ relation, is_head, other }) => ({
    label: RELATIONS[relation]?.[is_head ? 0 : 1] ?? capitalised(relation),
    other,
  }));
  // A parent id is a relation too, and the program may state one from both of its ends.
  const all = [...(parent ? [{ label: PARENT, other: parent }] : []), ...stated];
  const distinct = new Map(all.map((one) => [`${one.label} ${one.other.id}`, one]));
  const leftOutCount = relation_count - relations.length;
  return [
    ...[...distinct.values()].map(({ label, other }): Fact => [
      label,
      <Relative place={other} runS={runS} />,
    ]),
    ...(leftOutCount > 0 ? [["", `and ${formatNumber(leftOutCount)} more`] as const] : []),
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
  if (rows.length === 0)
    return <Section title="Samples inside" facts={[["0 s", "No sample fell inside it."]]} />;
  return (
    <Section
      title="Samples inside"
      aside={<Link to={{ ...inside, view: "top-down" }}>Show as a tree</Link>}
      facts={rows.map((row) => {
        const name = textIn(row, "function");
        const label = hasCode(name) ? (
          <Link to={toSource(name)} title={name}>
            {shortName(name)}
          </Link>
        ) : (
          name
        );
        return [formatDuration(numberIn(row, "self_s") ?? 0), label];
      })}
    />
  );
}

export function InstancePane({ answer, runS }: { answer: Answer<Instance>; runS: number }) {
  const place = answer.value?.instance;
  const zoom = () =>
    amend({ zoom: spanText(around(place?.start_s ?? 0, place?.duration_s ?? runS)) });
  const aside = (
    <>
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
            <Section title={capitalised(one.instance.kind)} facts={factsOf(one)} />
            <Section title="Relations" facts={relativesOf(one, runS)} />
            <Section title="Metadata" facts={one.metadata.map(({ key, value }) => [key, value])} />
            {one.samples && <SamplesInside samples={one.samples} />}
          </div>
        )}
      </Loaded>
    </Pane>
  );
}
