// Source and assembly, side by side.
import { CodePane } from "../code/CodePane";
import { textOf } from "../code/listing";
import { useCode } from "../code/useCode";
import { Segments, Select, Spacer, Toolbar } from "../common/controls";
import { FunctionChooser, useFunctionChoice, type FunctionChoice } from "../common/FunctionChooser";
import { FunctionLinks } from "../common/FunctionLinks";
import { useKeys } from "../common/keys";
import { Loaded } from "../common/Loaded";
import { Empty, NoSamples, Notice, Warnings } from "../common/notices";
import { matchesSearch, SearchBox } from "../common/SearchBox";
import { Split } from "../common/Split";
import { UnitControls } from "../grid/cells";
import { nextMatch } from "../grid/ReportGrid";
import { amend, navigate, useRoute } from "../state/route";

type Code = ReturnType<typeof useCode>;

const PANES = [
  ["source", "Source"],
  ["both", "Both"],
  ["assembly", "Assembly"],
] as const;
const ATTRIBUTIONS = [
  ["corrected", "Corrected"],
  ["raw", "Raw"],
] as const;
const SYNTAXES = [
  ["intel", "Intel"],
  ["att", "AT&T"],
] as const;

function CodeSearch({ code }: { code: Code }) {
  const { search, panes, address } = useRoute();
  const isInAssembly =
    panes === "assembly" || (panes === "both" && (address !== "" || !code.hasLines));
  const rows = (isInAssembly ? code.assembly : code.source).value?.rows ?? [];
  const selected = isInAssembly ? code.instructionIndex : code.lineIndex;
  const matches = search
    ? rows.flatMap((row, index) => (row.row && matchesSearch(textOf(row), search) ? [index] : []))
    : [];
  const onStep = (step: 1 | -1) => {
    const match = rows[nextMatch(matches, selected, step) ?? -1];
    if (match) code.select(match);
  };
  return <SearchBox outcome={`${matches.length} found`} onStep={onStep} />;
}

/** The engine warns of the whole result first, and of this function last, with the remedy. */
function Panes({ code }: { code: Code }) {
  const { panes } = useRoute();
  const source = (
    <Loaded answer={code.source}>
      {(listing) =>
        code.hasLines ? (
          <CodePane
            listing={listing}
            selected={code.lineIndex}
            isLinked={() => false}
            onSelect={code.select}
            isMain
          />
        ) : listing.rows.length === 0 ? (
          <Empty title="No samples">None fell in this function.</Empty>
        ) : (
          <Notice title="No source">
            {listing.report.warnings.at(-1) ?? "This code has no line information."}
          </Notice>
        )
      }
    </Loaded>
  );
  const assembly = (
    <Loaded answer={code.assembly}>
      {(listing) =>
        listing.rows.length > 0 ? (
          <CodePane
            listing={listing}
            selected={code.instructionIndex}
            isLinked={code.isAtPlace}
            onSelect={code.select}
            isMain={panes === "assembly" || (code.source.isCurrent && !code.hasLines)}
          />
        ) : (
          <Empty title="No assembly">
            The result holds the code of hot functions only; <code>hotspur resolve</code> adds more.
          </Empty>
        )
      }
    </Loaded>
  );
  return (
    <Split
      direction="row"
      share={code.source.value && !code.hasLines ? 0.7 : 0.47}
      first={panes === "assembly" ? assembly : source}
      second={panes === "both" && assembly}
    />
  );
}

function FunctionCode({ choice }: { choice: FunctionChoice }) {
  const route = useRoute();
  const code = useCode(choice.name);
  useKeys({ h: () => amend({ file: "", line: "", address: "" }) });
  const warnings = [code.assembly, code.source].flatMap(
    ({ value }) => value?.report.warnings ?? [],
  );
  return (
    <>
      <Toolbar>
        <FunctionChooser choice={choice} />
        <FunctionLinks name={choice.name} />
        <Segments
          label="Panes"
          value={route.panes}
          options={PANES}
          onChange={(panes) => amend({ panes })}
        />
        <Select
          label="Attribution"
          value={route.attribution}
          options={ATTRIBUTIONS}
          onChange={(attribution) => navigate({ attribution })}
        />
        <Select
          label="Syntax"
          value={route.syntax}
          options={SYNTAXES}
          onChange={(syntax) => amend({ syntax })}
        />
        <Spacer />
        <CodeSearch code={code} />
        <UnitControls />
      </Toolbar>
      <Warnings warnings={[...new Set(warnings)].reverse()} />
      <Panes code={code} />
    </>
  );
}

export function SourcePage() {
  return (
    <Loaded answer={useFunctionChoice()}>
      {(choice) =>
        choice.name ? <FunctionCode key={choice.name} choice={choice} /> : <NoSamples />
      }
    </Loaded>
  );
}
