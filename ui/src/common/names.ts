// Shorter forms of function names. The whole name stays in a title or a tooltip.
const COMFORTABLE_LENGTH = 60;

/** The name with the outermost template arguments as <…>. Unbalanced ones, of operators, stay. */
function withoutArguments(name: string): string {
  let [short, depth] = ["", 0];
  for (const piece of name.split(/(operator(?:<=>|<<=?|>>=?|[<>]=?|->)|->|[<>])/)) {
    if (piece === "<") short += depth++ === 0 ? "<…>" : "";
    else if (piece === ">" && depth > 0) depth--;
    else if (depth === 0) short += piece;
  }
  return depth === 0 ? short : name;
}

/** Rust's <Type as Trait>::method has its meaning in the brackets, so it stays whole. */
export const shortName = (name: string): string =>
  name.length > COMFORTABLE_LENGTH && !name.startsWith("<") ? withoutArguments(name) : name;

/** As a call spells it, without scopes or template arguments. */
export const bareName = (name: string): string =>
  withoutArguments(name).replaceAll("<…>", "").replace(/^.*::/, "") || name;

const SIGNATURE = /^((?:\(anonymous namespace\)|operator\(\)|[^()])*[\w>)])\(.*\)[^()]*$/;
const LOOKS_DECLARED = /::|^(void|bool|int|auto|static|virtual|const)\b/;

/** A task named by __PRETTY_FUNCTION__ without its return type and parameters; any other as it is. */
function withoutSignature(name: string): string {
  const head = LOOKS_DECLARED.test(name) && SIGNATURE.exec(withoutArguments(name))?.[1];
  return head ? head.replaceAll("(anonymous namespace)::", "").replace(/^.*[ *&](?=\w)/, "") : name;
}

/** The fullest form of a name that has at most `length` characters, or else the barest. */
export function fittingName(name: string, length: number): string {
  if (name.length <= length) return name;
  const qualified = shortName(withoutSignature(name));
  return qualified.length <= length ? qualified : bareName(qualified);
}

/** Takes apart a list that the engine joined by "; ", which Rust's [T; N] holds too. */
export function splitNames(list: string): string[] {
  return list.split(/; (?![\w:]+\])/).filter(Boolean);
}
