// Makes the README's pictures, in docs/images. Run `npm run screenshots` in ui/ after ./test.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launch, recordEngine, ROOT, serve, settle } from "../tests/harness";

const FRAME_COUNT = "400";
const ZOOM_STEP_COUNT = 10;

const folder = mkdtempSync(join(tmpdir(), "hotspur-"));
const server = await serve(folder, recordEngine(folder, FRAME_COUNT));
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });

async function press(...keys: string[]): Promise<void> {
  for (const key of keys) {
    await settle(page);
    await page.keyboard.press(key);
  }
  await settle(page);
}

const save = (name: string) => page.screenshot({ path: join(ROOT, "docs/images", `${name}.png`) });

await page.goto(`${server.url}#view=bottom-up`);
await press("ArrowDown", "ArrowRight", ...Array<string>(ZOOM_STEP_COUNT).fill("w"));
await save("bottom-up");

await page.setViewportSize({ width: 1280, height: 520 });
await page.goto(
  `${server.url}#view=source&function=apply_gravity&theme=dark&dock=off&unit=percent`,
);
await press();
await save("source");

await browser.close();
await server.stop();
rmSync(folder, { recursive: true });
