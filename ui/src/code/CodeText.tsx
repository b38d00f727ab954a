import { textIn } from "../api/report";
import { classes } from "../common/classes";
import { Icon } from "../common/Icon";
import { Link } from "../common/Link";
import { bareName, shortName } from "../common/names";
import { Marked } from "../common/SearchBox";
import { toSource } from "../state/links";
import { navigate } from "../state/route";
import { calleeOf, isCallInstruction, type CodeRow } from "./listing";

const SHOWN_CALLEE_COUNT = 2;

interface Props {
  row: CodeRow;
  search: string;
  /** Called before a call is followed, so that the way back leads to its row. */
  onLeave: () => void;
}

const spells = (text: string, name: string) =>
  text === bareName(name) || ["", "@plt", "@got"].some((stub) => text === `<${name}${stub}>`);

/** A coloured line. A call is a link; where the text does not name the callee, one follows it. */
export function CodeText({ row, search, onLeave }: Props) {
  const callee = calleeOf(row);
  const unnamed = (callee ? row.callees : []).filter(
    (name) => !row.tokens.some(({ text }) => spells(text, name)),
  );
  const isUnsampled = !callee && isCallInstruction(row);
  const hazards = textIn(row.row, "hazards");
  const onClick = (event: MouseEvent) => {
    // A drag that selects text ends in a click too.
    if (!callee || getSelection()?.isCollapsed === false) return;
    event.stopPropagation();
    navigate(toSource(callee));
  };
  return (
    <span
      class={classes("code-line", callee && "is-call")}
      title={callee && `Go to ${callee}`}
      onClickCapture={row.callees.length > 0 ? onLeave : undefined}
      onClick={onClick}
    >
      {hazards && (
        <Link class="tag is-hazard" title={row.row?.note ?? ""} to={{ view: "hazards" }} skipsTab>
          {hazards}
        </Link>
      )}
      <span class="code-text" title={row.row ? undefined : row.file}>
        {row.tokens.map(({ text, kind }) => {
          const named = row.callees.find((name) => spells(text, name));
          const marked = <Marked text={text} search={search} />;
          return named ? (
            <Link class="call" title={`Go to ${named}`} to={toSource(named)} skipsTab>
              {marked}
            </Link>
          ) : (
            <span class={`token-${kind}`}>{marked}</span>
          );
        })}
      </span>
      {unnamed.slice(0, SHOWN_CALLEE_COUNT).map((name) => (
        <Link key={name} class="tag callee" title={`Go to ${name}`} to={toSource(name)} skipsTab>
          <Icon name="right" />
          <span class="cut">{shortName(name)}</span>
        </Link>
      ))}
      {isUnsampled && (
        <span class="tag" title="No sample fell in the callee, so the result has no code of it">
          no samples
        </span>
      )}
    </span>
  );
}
