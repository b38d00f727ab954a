// A node's path is its key and those above it, joined by dots. The whole tree's is empty.
export const childPath = (path: string, key: string): string => (path ? `${path}.${key}` : key);
export const parentPath = (path: string): string => path.replace(/\.?[^.]*$/, "");
export const isWithin = (path: string, top: string): boolean => `${path}.`.startsWith(`${top}.`);

// An open path opens all above it, so only the deepest ones are listed.

export function withOpened(open: readonly string[], path: string): string[] {
  if (!path || open.some((other) => isWithin(other, path))) return [...open];
  return [...open.filter((other) => !isWithin(path, other)), path];
}

export function withClosed(open: readonly string[], path: string): string[] {
  const others = open.filter((other) => !isWithin(other, path));
  return withOpened(others, parentPath(path));
}
