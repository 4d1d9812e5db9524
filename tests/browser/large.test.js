// Large runs give small pages, which say what they left out.

import assert from "node:assert/strict";
import { test } from "node:test";
import { read, shown, vesicle, visit, write } from "./harness.js";

/** @param {string} system With its flags. */
function run(system) {
  const summary = JSON.parse(vesicle(`run ${system} --seed 1 --json --html large.html`).stdout);
  assert.ok(Buffer.byteLength(read("large.html")) < 20e6);
  return summary;
}

test("a million steps", () => {
  write("count.psys", "membrane skin { objects a; a -> a b; }");
  run("count.psys --steps 1000003");
  return visit("large.html", async (page) => {
    const kept = Number(await page.getAttribute("#slider", "max"));
    const missing = (1000003 - kept).toLocaleString("en");
    assert.match((await page.textContent("#ending")) ?? "", RegExp(`Left out: ${missing} steps`));
    for (const frame of [1, 600, 1000, kept]) {
      await page.fill("#slider", String(frame));
      const { position, regions } = await shown(page);
      assert.equal(
        position,
        `Step ${Number(regions[0].objects.b).toLocaleString("en")} of 1,000,003`,
      );
    }
    assert.equal(await page.textContent("#position"), "Step 1,000,003 of 1,000,003");
  });
});

test("SAT with 16,384 membranes", () => {
  const formula = Array.from({ length: 7 }, (_, i) => [2 * i + 1, -(2 * i + 2)]);
  assert.equal(run(`sat_am --set formula=${JSON.stringify(formula)}`).membrane_count, 16385);
  return visit("large.html", async (page) => {
    await page.fill("#slider", "42");
    const drawn = (await shown(page)).regions.filter(({ label }) => label === "assignment");
    const more = (await page.textContent("#picture"))?.match(/… ([\d,]+) more membranes/)?.[1];
    assert.equal(
      drawn.reduce((sum, { copies }) => sum + copies, Number(more?.replace(",", ""))),
      16384,
    );
    assert.match((await page.textContent("#omissions")) ?? "", /Of 16,385 membranes/);
  });
});

test("MkNNG-P on 400 points", () => {
  const points = Array.from({ length: 400 }, (_, i) => [i % 20, Math.floor(i / 20)]);
  write("grid.csv", `x,y\n${points.join("\n")}\n`);
  run("mknng_p --data points=grid.csv");
  return visit("large.html", async (page) => {
    await page.fill("#slider", "2");
    const distances = Object.entries((await shown(page)).regions[0].objects).filter(
      ([it]) => it[0] === "D",
    );
    assert.ok(distances.length > 100);
    for (const [object, count] of distances) {
      const [a, b] = JSON.parse(object.slice(1)).map((/** @type {number} */ i) => points[i - 1]);
      assert.equal(Number(count), Math.abs(a[0] - b[0]) + Math.abs(a[1] - b[1]));
    }
    const more = (400 * 399 - distances.length).toLocaleString("en");
    assert.ok((await page.textContent("#picture"))?.includes(`… ${more} more`));
  });
});
