// What `hotspur export` writes, in the programs that are meant to read it.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { HOTSPUR, launch, ROOT, run } from "./harness";

let folder: string;
let browser: Browser;
let page: Page;
let sampleCount: number;
const errors: Error[] = [];

function exported(format: string, name: string): string {
  run(folder, HOTSPUR, "export", format, "-o", name);
  return join(folder, name);
}

function count(table: string): number {
  const csv = run(folder, HOTSPUR, "sql", `SELECT count(*) FROM ${table}`, "--format", "csv");
  return Number(csv.split("\n")[1]);
}

interface Speedscope {
  shared: { frames: { name: string }[] };
  profiles: { samples: number[][]; endValue: number }[];
}

/** Has speedscope import the file, and save what it understood. */
async function throughSpeedscope(path: string): Promise<Speedscope> {
  await page.goto(pathToFileURL(resolve("node_modules/speedscope/dist/release/index.html")).href);
  await page.locator("input[type=file]").setInputFiles(path);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText(/Export$/).click(),
  ]);
  return JSON.parse(readFileSync(await download.path(), "utf8")) as Speedscope;
}

function totalWeight(document: Speedscope): number {
  return document.profiles.reduce((sum, one) => sum + one.endValue, 0);
}

interface TraceEngine {
  TraceModel: {
    Model: {
      createWithAllHandlers: () => {
        parse: (events: unknown[]) => Promise<void>;
        parsedTrace: () => (ParsedTrace & { data?: ParsedTrace }) | null;
      };
    };
  };
}

interface ParsedTrace {
  Samples: { profilesInProcess: Map<number, Map<number, { parsedProfile: { samples: [] } }>> };
  Renderer: { processes: Map<number, { threads: Map<number, { entries: { name: string }[] }> }> };
}

void describe("exports", () => {
  before(async () => {
    folder = mkdtempSync(join(tmpdir(), "hotspur-export-"));
    run(ROOT, "gcc", "-O2", "-g", "-Iinclude", "examples/game.c", "-o", join(folder, "game"));
    run(folder, HOTSPUR, "record", "-q", "--", "./game");
    sampleCount = count("samples");
    browser = await launch();
    page = await browser.newPage();
    page.on("pageerror", (error) => errors.push(error));
  });

  after(async () => {
    await browser.close();
    rmSync(folder, { recursive: true });
  });

  void it("a flame graph zooms and searches", async () => {
    await page.goto(pathToFileURL(exported("svg", "flame.svg")).href);
    const frame = (name: string) =>
      page.locator("g").filter({ has: page.locator("title", { hasText: RegExp(`^${name} `) }) });
    const width = async (name: string) => (await frame(name).first().boundingBox())?.width ?? 0;
    assert.match((await frame("all").textContent()) ?? "", RegExp(`${sampleCount} samples`));
    const whole = await width("all");
    assert.ok((await width("rebuild_cache")) < whole / 2);
    await frame("rebuild_cache").first().click();
    assert.ok(Math.abs((await width("rebuild_cache")) - whole) < 2);
    assert.equal(await frame("move_bodies").first().isVisible(), false);
    await page.keyboard.press("Escape");
    assert.equal(await frame("move_bodies").first().isVisible(), true);
    page.once("dialog", (dialog) => void dialog.accept("REBUILD"));
    await page.locator("#search").click();
    assert.match((await page.locator("g.found").first().textContent()) ?? "", /^rebuild_cache/);
    assert.deepEqual(errors, []);
  });

  void it("speedscope reads its own format, folded stacks and the trace", async () => {
    const path = exported("speedscope", "game.json");
    const written = JSON.parse(readFileSync(path, "utf8")) as Speedscope;
    assert.equal(written.profiles[0]?.samples.length, sampleCount);
    assert.equal(totalWeight(await throughSpeedscope(path)), totalWeight(written));
    assert.equal(totalWeight(await throughSpeedscope(exported("folded", "game.txt"))), sampleCount);
    const trace = await throughSpeedscope(exported("chrome", "trace.json"));
    assert.ok(trace.shared.frames.some((frame) => frame.name === "rebuild_cache"));
  });

  void it("DevTools finds the samples and tasks of a trace", async () => {
    const text = readFileSync(exported("chrome", "trace.json"), "utf8");
    await page.goto("devtools://devtools/bundled/devtools_app.html");
    const found = await page.evaluate(async (json) => {
      const engine = "./models/trace/trace.js";
      const { TraceModel } = (await import(engine)) as TraceEngine;
      const model = TraceModel.Model.createWithAllHandlers();
      await model.parse((JSON.parse(json) as { traceEvents: unknown[] }).traceEvents);
      const parsed = model.parsedTrace()?.data ?? model.parsedTrace();
      const [profiles] = parsed?.Samples.profilesInProcess.values() ?? [];
      const [process] = parsed?.Renderer.processes.values() ?? [];
      const entries = [...(process?.threads.values() ?? [])].flatMap((one) => one.entries);
      return {
        samples: [...(profiles?.values() ?? [])].map((one) => one.parsedProfile.samples.length),
        tasks: entries.filter((one) => one.name === "Physics").length,
      };
    }, text);
    assert.deepEqual(found, {
      samples: [sampleCount],
      tasks: count("tasks WHERE name = 'Physics'"),
    });
  });
});
