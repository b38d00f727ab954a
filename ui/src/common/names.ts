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
