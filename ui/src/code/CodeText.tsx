import { Icon } from "../common/Icon";
import { Link } from "../common/Link";
import { bareName, shortName } from "../common/names";
import { Marked } from "../common/SearchBox";
import { hasCode, toSource } from "../state/links";
import type { CodeRow } from "./listing";

const SHOWN_CALLEE_COUNT = 2;
/** A line that is nearly all self time calls nothing: it was only interrupted. */
const CALLING_SELF_SHARE = 0.9;

/** A coloured line. A call is a link; where the text does not name the callee, one follows it. */
export function CodeText({ row, search }: { row: CodeRow; search: string }) {
  const callees = row.callees.filter(hasCode);
  const calleeAt = (text: string) =>
    callees.find((name) => text === bareName(name) || text === `<${name}>`);
  const { self_s = 0, total_s = 0 } = row.row?.percent ?? {};
  const calls = self_s <= total_s * CALLING_SELF_SHARE;
  const unnamed = (calls ? callees : []).filter(
    (name) => !row.tokens.some(({ text }) => calleeAt(text) === name),
  );
  return (
    <>
      <span class="code-text" title={row.row ? undefined : row.file}>
        {row.tokens.map(({ text, kind }) => {
          const callee = calleeAt(text);
          const marked = <Marked text={text} search={search} />;
          return callee ? (
            <Link class="call" title={`Go to ${callee}`} to={toSource(callee)} skipsTab>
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
    </>
  );
}
