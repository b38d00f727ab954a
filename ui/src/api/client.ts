// The one place that talks to the server. docs/api.md describes what it answers.
import { Store } from "../state/store";
import { object, text, type Check } from "./check";

export type Parameters = Record<string, string | number | readonly string[] | undefined>;

export interface Request<T> {
  url: string;
  check: Check<T>;
}

/** "refused" is a server that has another token, as after a restart on the same port. */
export const connection = new Store<"up" | "down" | "refused">("up");
export const pendingCount = new Store(0);

const token = new URLSearchParams(location.search).get("token") ?? "";
const failure = object({ error: text });

/** Empty and undefined parameters are left out. */
export function request<T>(name: string, check: Check<T>, parameters: Parameters = {}): Request<T> {
  const query = new URLSearchParams({ token });
  for (const [key, value] of Object.entries(parameters)) {
    for (const one of [value ?? []].flat()) if (one !== "") query.append(key, String(one));
  }
  return { url: `api/${name}?${query.toString()}`, check };
}

async function exchange(url: string, signal?: AbortSignal) {
  pendingCount.set(pendingCount.value + 1);
  try {
    const response = await fetch(url, { signal });
    const body = await response.text();
    connection.set(response.status === 403 ? "refused" : "up");
    return { response, body };
  } catch (error) {
    if (signal?.aborted) throw error;
    connection.set("down");
    throw new Error("The server does not answer.");
  } finally {
    pendingCount.set(pendingCount.value - 1);
  }
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export async function ask<T>({ url, check }: Request<T>, signal?: AbortSignal): Promise<T> {
  const { response, body } = await exchange(url, signal);
  let refusal;
  try {
    if (response.ok) return check(JSON.parse(body));
    refusal = failure(JSON.parse(body)).error;
  } catch (error) {
    refusal = `The server's answer (${response.status}) is not understood: ${messageOf(error)}`;
  }
  throw new Error(refusal);
}
