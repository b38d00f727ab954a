// Follows a memory hazard from the summary to its two lines.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { it } from "node:test";
import { HOTSPUR, launch, ROOT, run, serve, settle } from "./harness";

const SOURCE = join(ROOT, "tests/workloads/hazards/kernels.c");

const lineOf = (mark: string) =>
  readFileSync(SOURCE, "utf8")
    .split("\n")
    .findIndex((line) => line.includes(`@${mark} `)) + 1;

void it("leads from a hazard to its load and its store", async (test) => {
  const folder = mkdtempSync(join(tmpdir(), "hotspur-hazards-"));
  run(folder, "gcc", "-O2", "-g", "-DWIDTH=16", SOURCE, "-o", "kernels");
  run(folder, HOTSPUR, "record", "-q", "--analysis", "memory-access", "./kernels", "0.05");
  const [server, browser] = await Promise.all([serve(folder, "r000.hsp"), launch()]);
  test.after(async () => {
    await Promise.all([server.stop(), browser.close()]);
    rmSync(folder, { recursive: true });
  });
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  const act = async (action: Promise<unknown>) => {
    await action;
    await settle(page);
  };
  const selected = (label: string) =>
    page.locator(`.grid[aria-label="${label}"] .grid-row[aria-selected="true"]`);
  const selectedLine = async () =>
    Number(await selected("Source").locator('[data-column="line"]').innerText());

  await act(page.goto(server.url));
  await act(page.getByRole("link", { name: "All hazards" }).click());
  await act(page.locator(".grid-row", { hasText: "straddle" }).first().click());
  assert.match(await page.locator(".hazard").innerText(), /16-byte load.*modelled[^]*Remedy/);

  await act(page.locator(".hazard a").first().click());
  assert.equal(await selectedLine(), lineOf("straddle"));
  for (const label of ["Source", "Assembly"])
    assert.equal(await selected(label).locator(".is-hazard").innerText(), "store-forward");

  await act(page.goBack());
  await act(page.locator(".hazard a").last().click());
  assert.equal(await selectedLine(), lineOf("straddle-other"));
});
