// Checkers, which turn an `unknown` answer into a typed value or throw.
export type Check<T> = (value: unknown) => T;
export type Checked<C> = C extends Check<infer T> ? T : never;

function refuse(value: unknown, wanted: string): never {
  throw new TypeError(`expected ${wanted}, not ${value === null ? "null" : typeof value}`);
}

export const text: Check<string> = (value) =>
  typeof value === "string" ? value : refuse(value, "text");

export const number: Check<number> = (value) =>
  typeof value === "number" ? value : refuse(value, "a number");

export const flag: Check<boolean> = (value) =>
  typeof value === "boolean" ? value : refuse(value, "true or false");

/** For a member that may be absent or null. */
export function or<T, const U>(check: Check<T>, otherwise: U): Check<T | U> {
  return (value) => (value === null || value === undefined ? otherwise : check(value));
}

export function list<T>(check: Check<T>): Check<T[]> {
  return (value) => (Array.isArray(value) ? value.map(check) : refuse(value, "a list"));
}

/** As list(number), without the copy. */
export const numbers: Check<number[]> = (value) => {
  if (!Array.isArray(value)) refuse(value, "a list");
  // An iterator would box each fraction.
  for (let i = value.length; i-- > 0;) if (typeof value[i] !== "number") number(value[i]);
  return value as number[];
};

function members(value: unknown): Record<string, unknown> {
  if (typeof value !== "object" || value === null) refuse(value, "an object");
  return value as Record<string, unknown>;
}

export function dictionary<T>(check: Check<T>): Check<Record<string, T>> {
  return (value) =>
    Object.fromEntries(Object.entries(members(value)).map(([name, one]) => [name, check(one)]));
}

export function object<S extends Record<string, Check<unknown>>>(
  shape: S,
): Check<{ [Name in keyof S]: Checked<S[Name]> }> {
  const checks = Object.entries(shape);
  return (value) => {
    const given = members(value);
    const result: Record<string, unknown> = {};
    for (const [name, check] of checks) {
      try {
        result[name] = check(given[name]);
      } catch (error) {
        throw new TypeError(`${name}: ${error instanceof Error ? error.message : ""}`);
      }
    }
    return result as { [Name in keyof S]: Checked<S[Name]> };
  };
}
