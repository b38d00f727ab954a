// Drives the page as a user would, on real recordings, and compares it with the command line.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import type { Browser, Locator, Page } from "playwright-core";
import { dictionary, list, object } from "../src/api/check";
import { hasItt, HOTSPUR, launch, recordEngine, ROOT, run, serve, settle } from "./harness";
import type { Server } from "./harness";

const MARKUP = "<img src=x onerror=a()>";
const FRAME_COUNT = 100;
const report = object({ rows: list(dictionary((value) => value)) });

let folder: string;
let server: Server;
let browser: Browser;
let page: Page;
let problems: string[] = [];

function rowsOf(view: string, ...options: string[]) {
  const text = run(folder, HOTSPUR, "report", view, "engine.hsp", "--format", "json", ...options);
  return report(JSON.parse(text)).rows;
}

function lineOf(text: string): number {
  const lines = readFileSync(join(ROOT, "tests/workloads/engine.c"), "utf8").split("\n");
  return lines.findIndex((line) => line.includes(text)) + 1;
}

async function act(action: Promise<unknown>): Promise<void> {
  await action;
  await settle(page);
}

const open = (fragment: string) => act(page.evaluate((hash) => (location.hash = hash), fragment));
const press = (key: string) => act(page.keyboard.press(key));
const route = () => new URLSearchParams(new URL(page.url()).hash.slice(1));
const gridRows = (label: string) => page.locator(`.grid[aria-label="${label}"] .grid-row`);
const selectedRow = (label: string) => gridRows(label).and(page.locator('[aria-selected="true"]'));
const cellOf = (row: Locator, id: string) => row.locator(`[data-column="${id}"]`);
const namesIn = (label: string) =>
  cellOf(gridRows(label), "function").locator(".cut").allInnerTexts();

/** The page rounds, so it may be off by half of its last digit. */
function assertShows(text: string, seconds: unknown): void {
  const [, digits = "", decimals = "", unit = ""] = /^(\d+\.?(\d*)) (\S+)/.exec(text) ?? [];
  const scale = { s: 1, ms: 1e-3, µs: 1e-6, ns: 1e-9 }[unit] ?? NaN;
  const error = Math.abs(Number(digits) * scale - Number(seconds));
  assert.ok(error <= 0.501 * scale * 10 ** -decimals.length, `${text} is not ${String(seconds)} s`);
}

async function assertTreeEquals(...options: string[]): Promise<void> {
  const expected = rowsOf("hotspots", ...options);
  const shown = (await namesIn("bottom-up")).slice(0, 3);
  assert.ok(shown.length > 0);
  for (const [index, name] of shown.entries()) {
    const row = gridRows("bottom-up").nth(index);
    const own = expected.find((one) => one.function === name);
    assertShows(await cellOf(row, "self_s").innerText(), expected[index]?.self_s);
    assertShows(await cellOf(row, "total_s").innerText(), own?.total_s);
  }
}

/** Shows an instance in the middle of the timeline, and gives the middle of its track's last lane. */
async function showOnTimeline(instance: Record<string, unknown> | undefined, lanesBelow: number) {
  const [startS, durationS] = [Number(instance?.start_s), Number(instance?.duration_s)];
  await open(`view=timeline&zoom=${startS.toFixed(9)}_${(startS + durationS).toFixed(9)}`);
  const track = await page
    .locator(`.track-thread[data-track="${String(instance?.thread)}"]`)
    .boundingBox();
  const canvas = await page.locator(".track-canvas").boundingBox();
  assert.ok(track && canvas);
  return [canvas.x + canvas.width / 2, track.y + track.height - (lanesBelow + 0.6) * 17] as const;
}

function test(name: string, body: () => Promise<void>, skip?: string): void {
  void it(name, { skip }, async () => {
    problems = [];
    await body();
    assert.deepEqual(problems, []);
  });
}

void describe("the viewer", () => {
  before(async () => {
    folder = mkdtempSync(join(tmpdir(), "hotspur-viewer-"));
    server = await serve(folder, recordEngine(folder, String(FRAME_COUNT), MARKUP));
    browser = await launch();
    page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) problems.push(message.text());
    });
    page.on("request", (request) => {
      const isOwn = request.url().startsWith(new URL(server.url).origin);
      if (!isOwn && !request.url().startsWith("data:")) problems.push(request.url());
    });
    await act(page.goto(server.url));
  });
  after(async () => {
    await server.stop();
    await browser.close();
    rmSync(folder, { recursive: true });
  });

  test("shows the command line's totals", async () => {
    await open("");
    const cpuS = rowsOf("summary").find(({ name }) => name === "cpu_s")?.value;
    assertShows(
      await page.locator(".figure", { hasText: "CPU time" }).locator("b").innerText(),
      cpuS,
    );
    await press("2");
    await assertTreeEquals();
  });

  test("leads from a hot function to its hottest line and its instructions", async () => {
    await open("");
    await act(page.getByRole("link", { name: /^apply_gravity/ }).click());
    const lines = rowsOf("source", "--function", "apply_gravity", "--sort", "total_s");
    const line = await cellOf(selectedRow("Source"), "line").innerText();
    assertShows(await cellOf(selectedRow("Source"), "total_s").innerText(), lines[0]?.total_s);
    assert.equal(await cellOf(selectedRow("Assembly"), "line").innerText(), line);
    assert.ok((await page.locator(".jumps path").count()) > 0, "its loops have arrows");

    await act(cellOf(selectedRow("Assembly"), "address").click());
    await press("Home");
    const firstLine = await cellOf(selectedRow("Assembly"), "line").innerText();
    assert.notEqual(firstLine, line);
    assert.equal(await cellOf(selectedRow("Source"), "line").innerText(), firstLine);
  });

  test("opens a caller at its call line, follows the call, and goes back", async () => {
    await open("view=bottom-up&search=apply_gravity");
    await act(page.locator(".stack-frame", { hasText: "step_physics" }).first().click());
    assert.equal(
      await cellOf(selectedRow("Source"), "line").innerText(),
      String(lineOf("apply_gravity(count);")),
    );
    await act(selectedRow("Source").getByRole("link", { name: "apply_gravity" }).click());
    assert.equal(route().get("function"), "apply_gravity");
    await act(page.goBack());
    assert.match(await selectedRow("Source").innerText(), /apply_gravity\(count\)/);
  });

  test("follows a click anywhere on a call, also through the PLT, and labels blocks", async () => {
    await open("view=source&function=step_physics&dock=off");
    const call = gridRows("Source").filter({ hasText: "apply_gravity(count);" });
    await act(call.getByText("(count);").click());
    assert.equal(route().get("function"), "apply_gravity");
    const labels = await gridRows("Assembly").and(page.locator(".heading")).allInnerTexts();
    assert.ok(
      labels.some((label) => /^Block \d+, .*from \d/.test(label)),
      labels.join(),
    );

    await open("view=source&function=sort_by_depth&panes=assembly&dock=off&search=qsort");
    await page.getByLabel("Search").press("Enter");
    await act(selectedRow("Assembly").getByText("<qsort@plt>").click());
    assert.match(route().get("function") ?? "", /^(?!.*@plt).*(qsort|libc)/);
    assert.deepEqual(await page.getByRole("alert").allInnerTexts(), []);
  });

  test("shows columns that the engine adds to a tree, to source and to assembly", async () => {
    await page.route(/view=(source|asm)/, async (request) => {
      const answer = (await (await request.fetch()).json()) as Record<string, object[]>;
      const column = { id: "misses", title: "Misses", kind: "number" };
      answer.layout?.push({ ...answer.layout[0], ...column, is_detail: false });
      answer.rows = answer.rows?.map((row) => ({ ...row, misses: 1234 })) ?? [];
      await request.fulfill({ json: answer });
    });
    await open("view=source&function=find_contacts");
    await page.unrouteAll();
    for (const pane of ["Source", "Assembly"])
      assert.equal(await cellOf(selectedRow(pane), "misses").innerText(), "1,234");
    await open("view=bottom-up&sort=spin_s:desc");
    const spinS = rowsOf("hotspots", "--sort", "spin_s")[0]?.spin_s;
    const shown = await cellOf(gridRows("bottom-up").first(), "spin_s").allInnerTexts();
    if (spinS) assertShows(shown.join(), spinS);
    else assert.deepEqual(shown, []);
  });

  test("expands the hot path by keyboard, and keeps it over a reload", async () => {
    await open("view=top-down&under=apply_gravity");
    await press("h");
    const names = await namesIn("top-down");
    assert.deepEqual(names.slice(names.indexOf("main")).slice(0, 4), [
      "main",
      "run_frame",
      "step_physics",
      "apply_gravity",
    ]);
    await page.waitForURL(/open=/);
    await act(page.reload());
    assert.deepEqual(await namesIn("top-down"), names);
    await press("Home");
    await press("ArrowLeft");
    assert.ok(!(await namesIn("top-down")).includes("main"));
  });

  test("shows callers and callees", async () => {
    await open("view=callers&function=step_physics");
    assert.deepEqual(await namesIn("callers"), ["run_frame"]);
    assert.ok((await namesIn("callees")).includes("apply_gravity"));
  });

  test("zooms and searches the flame graph", async () => {
    await open("view=flame&inverted=on&filter=function=apply_gravity");
    await act(page.locator(".flame").click({ position: { x: 200, y: 36 } }));
    assert.equal(
      await page.locator(".flame").getAttribute("aria-label"),
      "Flame graph, at apply_gravity",
    );
    await open("view=flame&under=apply_gravity&search=gravity");
    assert.equal(await page.getByRole("status").innerText(), "100.0% match");
  });

  test("labels the range of a counter of extreme values", async () => {
    await open("view=timeline");
    const track = page.locator('[data-track="Debt"]');
    assert.equal(await track.locator(".track-aside").innerText(), "-1.84e19 to -1.5e-12");
  });

  test("paints each task in the colour of its name", async () => {
    await open("view=tasks");
    const swatch = gridRows("Tasks").filter({ hasText: "Physics" }).locator(".swatch");
    const colour = await swatch.evaluate((one) => getComputedStyle(one).backgroundColor);
    const point = await showOnTimeline(rowsOf("instances", "--filter", "own_task=Physics")[10], 1);
    const pixel = await page
      .locator(".track-canvas canvas")
      .evaluate((canvas: HTMLCanvasElement, [x, y]) => {
        const { left, top } = canvas.getBoundingClientRect();
        return [...(canvas.getContext("2d")?.getImageData(x - left, y - top, 1, 1).data ?? [])];
      }, point);
    assert.equal(`rgb(${pixel.slice(0, 3).join(", ")})`, colour);
  });

  test("keeps the selected task over a sort, and draws no histogram of one", async () => {
    await open("view=tasks");
    await act(gridRows("Tasks").filter({ hasText: MARKUP }).click());
    await act(page.getByRole("columnheader", { name: "Task" }).getByRole("button").click());
    assert.equal(await cellOf(selectedRow("Tasks"), "task").innerText(), MARKUP);
    assert.match(await page.locator(".durations").innerText(), /ran once/);
    assert.equal(await page.locator(".bin").count(), 0);
  });

  test("filters every view by a dragged range", async () => {
    await open("view=bottom-up");
    const box = await page.locator(".track-canvas").boundingBox();
    assert.ok(box);
    await page.mouse.move(box.x + box.width * 0.1, box.y + 10);
    await page.mouse.down();
    await page.mouse.move(box.x + box.width * 0.7, box.y + 10, { steps: 3 });
    await page.mouse.up();
    await act(page.getByRole("button", { name: "Both" }).click());
    const [from, to] = [route().get("from") ?? "", route().get("to") ?? ""];
    const elapsedS = Number(rowsOf("summary").find(({ name }) => name === "elapsed_s")?.value);
    assert.ok(Math.abs((Number(to) - Number(from)) / elapsedS - 0.6) < 0.02);
    assert.equal(route().get("zoom"), `${from}_${to}`);
    await assertTreeEquals("--from", from, "--to", to);
  });

  test("filters by the bar, and explains a wrong filter", async () => {
    await open("view=bottom-up");
    await act(page.getByLabel("Task", { exact: true }).focus());
    await act(page.getByLabel("Task", { exact: true }).selectOption("Cull"));
    await assertTreeEquals("--filter", "task=Cull");
    await page.getByLabel("Add a filter").fill("nonsense=1");
    await press("Enter");
    assert.match(await page.locator("main [role=alert]").innerText(), /nonsense/);
    await act(page.getByRole("button", { name: "Clear the filters" }).click());
    await assertTreeEquals();
  });

  test("shows a task's name, duration and metadata under the pointer", async () => {
    const physics = rowsOf("instances", "--filter", "own_task=Physics")[10];
    await act(page.mouse.move(...(await showOnTimeline(physics, 1))));
    assert.equal(await page.locator(".tooltip-title").innerText(), "Physics");
    const facts = await page.locator(".tooltip :is(dt, dd)").allInnerTexts();
    assertShows(facts[facts.indexOf("Duration") + 1] ?? "", physics?.duration_s);
    assert.equal(facts[facts.indexOf("bodies") + 1], String(physics?.["meta.bodies"]));
  });

  test(
    "follows a relation",
    async () => {
      const cull = rowsOf("instances", "--filter", "own_task=Cull")[10];
      await act(page.mouse.click(...(await showOnTimeline(cull, 1))));
      await act(
        page.getByRole("region", { name: "Cull" }).getByRole("link", { name: "Dispatch" }).click(),
      );
      const relation = rowsOf("relations").find(
        (one) => one.head_id === cull?.id && one.relation === "is_dependent_on",
      );
      assert.equal(route().get("instance"), String(relation?.tail_id));
      assert.match(
        await page.getByRole("region", { name: "Dispatch" }).innerText(),
        /Needed by\s+Cull\s+.+ \(\d+\), at [\d.]+ s for/,
      );
    },
    hasItt ? undefined : "needs Intel's ITT stub, which ./test installs if it finds micromamba",
  );

  test("jumps to the slowest frame and the slowest task", async () => {
    await open("view=frames&filter=task=Physics&under=main");
    assert.match(
      await page.locator(".warnings").first().innerText(),
      /ignores: task=Physics, under main/,
    );
    assert.match(
      await page.locator(".figure").first().innerText(),
      new RegExp(`\\b${FRAME_COUNT}$`),
    );
    await act(page.getByRole("button", { name: "Go to the slowest" }).click());
    assert.equal(route().get("instance"), String(rowsOf("frames", "--sort", "duration_s")[0]?.id));
    await open("view=tasks");
    await act(gridRows("Tasks").filter({ hasText: "Render" }).click());
    await act(page.getByRole("button", { name: "Go to the slowest" }).click());
    assert.equal(
      route().get("instance"),
      String(rowsOf("tasks").find(({ task }) => task === "Render")?.slowest_id),
    );
  });

  test("shows every other view as a grid, with few of its rows in the document", async () => {
    await open("view=instances");
    assert.ok(Number(await page.getByRole("grid").getAttribute("aria-rowcount")) > FRAME_COUNT * 9);
    assert.ok((await gridRows("instances").count()) < 60);
    const values = await page
      .getByLabel("More")
      .locator("option")
      .evaluateAll((all) => all.map((one) => one.getAttribute("value") ?? ""));
    assert.ok(values.includes("loops"));
    for (const view of values.filter(Boolean)) {
      await open(`view=${view}&function=apply_gravity&dock=off`);
      assert.deepEqual(await page.getByRole("alert").allInnerTexts(), [], view);
    }
  });

  test("keeps markup in names as text", async () => {
    const id = String(rowsOf("instances", "--filter", `own_task=${MARKUP}`)[0]?.id);
    for (const view of [
      "tasks",
      "metadata",
      "bottom-up&group=task,function",
      `timeline&instance=${id}`,
    ]) {
      await open(`view=${view}`);
      assert.ok((await page.locator("main").innerText()).includes(MARKUP), view);
      assert.equal(await page.locator("img").count(), 0);
    }
  });

  test("switches its theme", async () => {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await open("");
    const light = await background();
    await act(page.getByRole("button", { name: "Switch to the dark theme" }).click());
    assert.notEqual(await background(), light);
  });

  test("shows an event's counts, and ranks by them without calling them seconds", async () => {
    run(ROOT, "gcc", "-O2", "-g", "tests/workloads/faults.c", "-o", join(folder, "faults"));
    run(folder, HOTSPUR, "record", "-q", "-e", "page-faults", "-o", "faults.hsp", "./faults");
    await server.stop();
    server = await serve(folder, "faults.hsp");
    await act(page.goto(server.url));
    await open("view=bottom-up");
    const toucher = gridRows("bottom-up").filter({ hasText: "touch_many" }).first();
    const count = await cellOf(toucher, "page-faults").innerText();
    assert.match(count, /^[23][\d.]*K$/);

    await act(page.getByLabel("Rank by").selectOption("page-faults"));
    assert.equal((await namesIn("bottom-up"))[0], "touch_many");
    assert.equal(await cellOf(toucher, "self_s").innerText(), count);
    await open("view=source&event=page-faults");
    assert.match(await cellOf(selectedRow("Source"), "text").innerText(), /the store/);
    assert.equal(await cellOf(selectedRow("Assembly"), "page-faults").innerText(), count);
  });

  test("compares two results as the command line does, and in a flame graph", async () => {
    run(folder, HOTSPUR, "record", "-q", "-o", "short.hsp", "--", "./engine", "20");
    await server.stop();
    server = await serve(folder, "engine.hsp", "--before", "short.hsp");
    await act(page.goto(server.url));
    await page.locator(".flame").hover({ position: { x: 30, y: 35 } });
    assert.match(await page.locator(".tooltip").innerText(), /Before.*After.*\+.*More than noise/s);
    await act(page.getByText("Table", { exact: true }).click());
    const text = run(folder, HOTSPUR, "diff", "short.hsp", "engine.hsp", "--format", "json");
    const expected = report(JSON.parse(text)).rows[0];
    assert.equal((await namesIn("Changes"))[0], expected?.function);
    const first = gridRows("Changes").first();
    assertShows(await cellOf(first, "delta_s").innerText(), expected?.delta_s);
  });

  test("warns of a cut result on the timeline, and gives its source one remedy", async () => {
    // A copy made during a recording is what a killed recorder leaves: names, but no lines.
    const script = './engine 20 && "$0" control live.hsp snapshot && cp live.hsp cut.hsp';
    run(folder, HOTSPUR, "record", "-q", "-o", "live.hsp", "--", "sh", "-c", script, HOTSPUR);
    await server.stop();
    server = await serve(folder, "cut.hsp");
    await act(page.goto(server.url));
    await act(page.locator(".warning", { hasText: "is incomplete" }).getByRole("link").click());
    assert.equal(route().get("view"), "timeline");
    assert.match(await page.locator(".warnings").innerText(), /cut.hsp is incomplete/);
    await open("view=source&function=apply_gravity");
    assert.match(
      await page.locator("main .notice").first().innerText(),
      /not read yet.*hotspur resolve/,
    );
    assert.doesNotMatch(await page.locator("main").innerText(), / -g\b/);
  });

  test("says what to do about a result without tasks, and about a stopped server", async () => {
    run(folder, HOTSPUR, "record", "-q", "-o", "plain.hsp", "--", "true");
    await server.stop();
    server = await serve(folder, "plain.hsp");
    await act(page.goto(server.url));
    for (const view of ["summary", "bottom-up", "callers", "flame", "source", "frames", "tasks"]) {
      await open(`view=${view}`);
      assert.deepEqual(await page.getByRole("alert").allInnerTexts(), [], view);
    }
    assert.match(await page.locator("main").innerText(), /No tasks.*HOTSPUR_ZONE/s);
    await server.stop();
    await press("2");
    assert.match(await page.locator(".offline").innerText(), /server has stopped.*hotspur view/s);
  });
});
