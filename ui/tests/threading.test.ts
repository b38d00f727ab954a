// The viewer on a result of the threading analysis.
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";
import type { Browser, Page } from "playwright-core";
import { HOTSPUR, launch, ROOT, run, serve, settle, type Server } from "./harness";

let folder: string;
let server: Server;
let browser: Browser;
let page: Page;

async function open(fragment: string): Promise<void> {
  await page.evaluate((hash) => (location.hash = hash), fragment);
  await settle(page);
}

void describe("the viewer's waits", () => {
  before(async () => {
    folder = mkdtempSync(join(tmpdir(), "hotspur-waits-"));
    const program = join(folder, "blocking");
    run(ROOT, "gcc", "-O2", "-g", "-pthread", "tests/workloads/blocking.c", "-o", program);
    run(folder, HOTSPUR, "record", "-q", "--analysis", "threading", "--", program, "reasons");
    server = await serve(folder, "r000.hsp");
    browser = await launch();
    page = await browser.newPage({ viewport: { width: 1400, height: 1100 } });
    await page.goto(server.url);
    await settle(page);
  });
  after(async () => {
    await server.stop();
    await browser.close();
    rmSync(folder, { recursive: true });
  });

  void it("switches a tree to wait time", async () => {
    await open("view=bottom-up&stack-mode=user");
    await page.getByRole("button", { name: "Wait", exact: true }).click();
    await settle(page);
    const row = page.locator('.grid[aria-label="bottom-up"] .grid-row', { hasText: "on_rwlock" });
    const [, value, unit] =
      /([\d.]+) (m?s)/.exec(await row.locator('[data-column="self_s"]').innerText()) ?? [];
    assert.ok(Number(value) * (unit === "ms" ? 1e-3 : 1) > 0.1);
  });

  void it("shows a wait's stack on hover, and links to its holder", async () => {
    await open("view=timeline");
    const track = await page.locator('.track-thread[data-track^="on_mutex"]').boundingBox();
    const canvas = await page.locator(".track-canvas").boundingBox();
    assert.ok(track && canvas);
    // Where the wait lies depends on how the machine ran it.
    const holder = page.locator(".tooltip", { hasText: "hold_and_sleep" });
    for (let x = 5; x < canvas.width && !(await holder.count()); x += 7) {
      await page.mouse.move(canvas.x + x, track.y + track.height - 7);
      await settle(page);
    }
    assert.match(await holder.innerText(), /Mutex: gate[^]*on_mutex/);

    await page.mouse.down();
    await page.mouse.up();
    await page
      .getByRole("region", { name: "Holder" })
      .getByRole("link", { name: /^blocking/ })
      .click();
    await settle(page);
    assert.match(page.url(), /view=top-down.*filter=thread%3Dblocking.*time=wall/);
  });
});
