// Runs the `vesicle` command in a scratch folder, and opens what it writes in Chromium.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import {BrowserContextOptions, Page} from "playwright-core" */

const binary =
  process.env.VESICLE ?? fileURLToPath(new URL("../../target/debug/vesicle", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "vesicle-page-"));
const browser = await chromium.launch({
  executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
  // Chromium will not start as root with its sandbox on.
  chromiumSandbox: process.getuid?.() !== 0,
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @param {string} name */
export const read = (name) => readFileSync(join(folder, name), "utf8");

/** @type {(name: string, text: string) => void} */
export const write = (name, text) => writeFileSync(join(folder, name), text);

/**
 * @param {string} line Words parted by spaces.
 * @param {number} [code] The exit code that it must give.
 */
export function vesicle(line, code = 0) {
  const result = spawnSync(binary, line.split(" "), {
    cwd: folder,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  assert.equal(result.status, code, result.error?.message ?? result.stderr);
  return result;
}

/**
 * Opens a file, and fails on any console message, dialog or request while it is open.
 * @param {string} name
 * @param {(page: Page) => Promise<void>} use
 * @param {BrowserContextOptions} [options]
 */
export async function visit(name, use, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, ...options });
  const url = pathToFileURL(join(folder, name)).href;
  /** @type {string[]} */
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  try {
    await page.goto(url);
    await use(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

/**
 * What the page shows. Objects are read from the text that is drawn, wherever it spells them.
 * @param {Page} page
 */
export function shown(page) {
  return page.evaluate(() => {
    /** @type {(root: ParentNode, selector: string) => HTMLElement[]} */
    const all = (root, selector) =>
      /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
    /** @type {(terms: HTMLElement[]) => Record<string, string>} */
    const counts = (terms) => {
      const entries = terms.map(
        ({ dataset: { object = "", count = "" }, textContent, tagName }) => {
          const [name, indices = ""] = object.replace("]", "").split("[");
          const above = count === "1" ? "" : count;
          const text = textContent?.replaceAll("′", "'").replaceAll("−", "-");
          const expected = { text: count, g: name + indices + above, SPAN: name + above + indices };
          return [
            object,
            text === expected[/** @type {"g"} */ (tagName)] ? count : `drawn as ${text}`,
          ];
        },
      );
      return Object.fromEntries(entries);
    };
    const regions = all(document, "#picture [data-region]").map((region) => ({
      id: JSON.parse(region.dataset.region ?? ""),
      parent: JSON.parse(
        region.parentElement?.closest("[data-region]")?.getAttribute("data-region") ?? "null",
      ),
      label: region.dataset.label,
      charge: region.dataset.charge,
      copies: Number(region.dataset.copies),
      objects: counts(
        all(region, "[data-object]").filter((it) => it.closest("[data-region]") === region),
      ),
    }));
    const rows = all(document, "#account tbody tr").map((row) => ({
      region: JSON.parse(row.dataset.region ?? ""),
      uses: all(row, ".use").map(
        ({ dataset }) => `${dataset.rule}${dataset.indices} ${dataset.times}`,
      ),
      consumed: counts(all(row, ".consumed [data-object]")),
      produced: counts(all(row, ".produced [data-object]")),
    }));
    const cargo = all(document, ".cargo").map((it) => [
      `${it.dataset.from}>${it.dataset.to}`,
      counts(all(it, "[data-object]")),
    ]);
    const lit = all(document, "#source [data-times]").map(({ dataset }) => [
      dataset.line,
      dataset.times?.replaceAll(",", ""),
    ]);
    return {
      position: document.getElementById("position")?.textContent,
      regions,
      rows,
      crossings: Object.fromEntries(cargo),
      lit: Object.fromEntries(lit),
      dissolved: all(document, "[data-dissolved]").map((ghost) => ghost.dataset.dissolved),
      divided: all(document, "[data-event=division]").reduce(
        (sum, it) => sum + Number(it.dataset.membranes),
        0,
      ),
    };
  });
}

/**
 * Opens every fold of the picture and of the table.
 * @param {Page} page
 */
export function unfold(page) {
  return page.evaluate(() => {
    const folded = () => document.querySelector("#picture [aria-expanded=false]");
    while (folded()) folded()?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    const button = document.getElementById("whole");
    if (button?.textContent === "List more") button.click();
  });
}
