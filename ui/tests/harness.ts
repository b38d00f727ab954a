// Records a program, serves the result, and opens the page in Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Browser, type Page } from "playwright-core";

/** npm runs scripts in ui/. */
export const ROOT = resolve("..");
export const HOTSPUR = join(process.env.HOTSPUR_BUILD ?? join(ROOT, "build"), "hotspur");

const ITT = join(ROOT, "build-tools/ittapi");
const ITT_STUB = join(ITT, "lib/libittnotify.a");
export const hasItt = existsSync(ITT_STUB);

export function run(folder: string, command: string, ...words: string[]): string {
  return execFileSync(command, words, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 });
}

/** Builds tests/workloads/engine.c in `folder`, and gives the name of its recording there. */
export function recordEngine(folder: string, ...words: string[]): string {
  const source = ["tests/workloads/engine.c", "-Iinclude", "-pthread", "-lm"];
  const itt = hasItt ? [`-I${ITT}/include`, ITT_STUB] : [];
  run(ROOT, "gcc", "-O2", "-g", ...source, ...itt, "-o", join(folder, "engine"));
  run(folder, HOTSPUR, "record", "-q", "-o", "engine.hsp", "--", "./engine", ...words);
  return "engine.hsp";
}

export interface Server {
  url: string;
  stop: () => Promise<void>;
}

export async function serve(folder: string, ...words: string[]): Promise<Server> {
  const child = spawn(HOTSPUR, ["view", "--no-open", ...words], { cwd: folder });
  const ended = once(child, "close");
  const kill = () => child.kill();
  process.once("exit", kill);
  let errors = "";
  child.stderr.on("data", (chunk) => (errors += String(chunk)));
  const stop = async () => {
    process.off("exit", kill);
    kill();
    await ended;
  };
  for await (const url of createInterface(child.stdout)) return { url, stop };
  await ended;
  throw new Error(`hotspur view failed: ${errors}`);
}

export function launch(): Promise<Browser> {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((one) => join(one, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("Install chromium, or name its path in CHROMIUM.");
  return chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic"],
    ignoreDefaultArgs: ["--hide-scrollbars"],
  });
}

/** Waits until the page has had all its answers for three frames running. */
export async function settle(page: Page): Promise<void> {
  await page.waitForSelector(".header, .notice");
  await page.evaluate(async () => {
    for (let quietCount = 0; quietCount < 3;) {
      await new Promise(requestAnimationFrame);
      quietCount = document.querySelector('[aria-busy="true"], .loading') ? 0 : quietCount + 1;
    }
  });
}
