// The browser's side of bench/browser_bench.py. Prints lines of "NAME NUMBER".
// Usage: npm run measure -- hotspur RESULT    or    npm run measure -- speedscope FOLDED_STACKS
import { readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { launch, serve, settle } from "../tests/harness";

const PATIENCE_MS = 120_000;
const ZOOM_STEP_COUNT = 24;

const [subject, path = ""] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
page.setDefaultTimeout(PATIENCE_MS);

const print = (name: string, value: number) => console.log(`${name} ${value}`);

/** The largest renderer's own memory, without the code that all of Chromium's processes share. */
async function tabBytes(): Promise<number> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  const bytesOf = ({ id }: { id: number }) =>
    [
      ...readFileSync(`/proc/${id}/status`, "utf8").matchAll(/^Rss(?:Anon|Shmem):\s*(\d+)/gm),
    ].reduce((sum, [, kibibytes]) => sum + 1024 * Number(kibibytes), 0);
  return Math.max(...processInfo.filter(({ type }) => type === "renderer").map(bytesOf));
}

/** From a key to the moment when the page has drawn the last answer that the key asked for. */
async function keySeconds(key: string): Promise<number> {
  const seconds = await page.evaluate(async (pressed) => {
    const startMs = performance.now();
    dispatchEvent(new KeyboardEvent("keydown", { key: pressed }));
    do await new Promise((resume) => setTimeout(resume));
    while (document.querySelector('[aria-busy="true"]'));
    await new Promise(requestAnimationFrame);
    return (performance.now() - startMs) / 1000;
  }, key);
  await settle(page);
  return seconds;
}

async function measureHotspur(): Promise<void> {
  const startMs = performance.now();
  const server = await serve(dirname(path), path);
  await page.goto(server.url);
  await page.waitForSelector(".top-row");
  print("first_numbers_s", (performance.now() - startMs) / 1000);
  await settle(page);
  print("first_screen_s", (performance.now() - startMs) / 1000);

  let mostBytes = 0;
  for (const key of "2h3h4h5i897") {
    await keySeconds(key);
    mostBytes = Math.max(mostBytes, await tabBytes());
  }
  const moves = [];
  for (const key of "wd".repeat(ZOOM_STEP_COUNT)) {
    moves.push(await keySeconds(key));
    mostBytes = Math.max(mostBytes, await tabBytes());
  }
  moves.sort((a, b) => a - b);
  print("median_move_s", moves[moves.length / 2] ?? NaN);
  print("slowest_move_s", moves.at(-1) ?? NaN);
  print("tab_bytes", mostBytes);
  await server.stop();
}

async function measureSpeedscope(): Promise<void> {
  const startMs = performance.now();
  await page.goto(pathToFileURL(resolve("node_modules/speedscope/dist/release/index.html")).href);
  await page.locator("input[type=file]").setInputFiles(path);
  await page.waitForFunction((name) => document.title.includes(name), basename(path));
  await page.evaluate(() => new Promise(requestAnimationFrame));
  print("first_screen_s", (performance.now() - startMs) / 1000);
  print("tab_bytes", await tabBytes());
}

await (subject === "speedscope" ? measureSpeedscope() : measureHotspur());
await browser.close();
