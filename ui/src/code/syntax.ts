// Splits lines of source and assembly into coloured tokens. One set of rules serves C and its kin.
export interface Token {
  text: string;
  kind: "plain" | "comment" | "string" | "number" | "keyword" | "type" | "call";
}

const words = (list: string) => new Set(list.split(/\s+/));

const KEYWORDS = words(`alignas alignof as asm async await break case catch class co_await co_return
  co_yield const consteval constexpr contains continue decltype def default defer delete do dyn elif
  else end enum explicit extern false fn for friend func function goto if impl implicit import in
  inline let loop match mod module move mut mutable namespace new noexcept nullptr NULL operator
  override package private program protected pub public register restrict return self sizeof static
  static_assert struct subroutine switch template then this throw trait true try typedef typename
  union unsafe use using var virtual volatile where while`);
const TYPES =
  /^(auto|bool|char|double|float|int|integer|long|real|short|(un)?signed|void|[iu]size|[iuf](8|16|32|64|128)|\w+_t|__m\d+\w*)$/;

const SOURCE_TOKEN = new RegExp(
  [
    /(?<comment>\/\/.*|\/\*.*?(?:\*\/|$))/,
    /(?<string>"(?:\\.|[^"\\])*"?|'(?:\\.[^']{0,8}|[^'\\])'|(?<=#\s?include\s?)<[^>]*>)/,
    /(?<keyword>^\s*#\s*\w+)/,
    /(?<number>\d[\w.']*)/,
    /(?<word>[A-Za-z_]\w*)/,
    /\s+|./,
  ]
    .map((part) => part.source)
    .join("|"),
  "gs",
);

const ASSEMBLY_TOKEN =
  /(?<keyword>^(?:(?:lock|rep\w*|notrack|bnd) )*\S+)|(?<call><.*>)|(?<comment>[#;].*|\b(?:\w*word|byte) ptr\b)|(?<number>\$?\b\d\w*)|(?<type>%?\b(?:[re]?(?:[abcd]x|[sd]il?|[sbi]pl?)|[abcd][lh]|r\d+[dwb]?|[xyz]?mm\d+|k\d|[fg]s)\b)|[\w@.]+|./gs;

const GROUP_KINDS = ["comment", "string", "number", "keyword", "type", "call"] as const;
const LONGEST_COLOURED_LINE = 1000;

function kindOf(match: RegExpExecArray, line: string): Token["kind"] {
  const word = match.groups?.word;
  if (word === undefined) return GROUP_KINDS.find((kind) => match.groups?.[kind]) ?? "plain";
  if (KEYWORDS.has(word)) return "keyword";
  if (TYPES.test(word)) return "type";
  return line[match.index + word.length] === "(" ? "call" : "plain";
}

function split(line: string, pattern: RegExp): Token[] {
  if (line.length > LONGEST_COLOURED_LINE) return [{ text: line, kind: "plain" }];
  const tokens: Token[] = [];
  for (const match of line.matchAll(pattern)) {
    const [kind, last] = [kindOf(match, line), tokens.at(-1)];
    if (last?.kind === kind) last.text += match[0];
    else tokens.push({ text: match[0], kind });
  }
  return tokens;
}

export const assemblyTokens = (instruction: string): Token[] => split(instruction, ASSEMBLY_TOKEN);

/** Takes all lines at once, because a comment may run over several. */
export function sourceTokens(lines: readonly string[]): Token[][] {
  let isInComment = false;
  return lines.map((line) => {
    const tokens = split(isInComment ? `/* ${line}` : line, SOURCE_TOKEN);
    const [first, last] = [tokens[0], tokens.at(-1)];
    const staysOpen = last?.kind === "comment" && /^\/\*(?!.*\*\/)/.test(last.text);
    if (isInComment && first) first.text = first.text.slice("/* ".length);
    isInComment = staysOpen;
    return tokens;
  });
}
