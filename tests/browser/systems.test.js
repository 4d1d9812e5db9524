// Steps through the pages of the bundled systems, and holds each step against the record.

import assert from "node:assert/strict";
import { test } from "node:test";
import { read, shown, unfold, vesicle, visit } from "./harness.js";
import { replay, tally } from "./record.js";

/** @import {Page} from "playwright-core" */
/** @typedef {ReturnType<typeof replay> extends Iterable<infer T> ? T : never} Moment */
/** @typedef {Awaited<ReturnType<typeof shown>>} Shown */

/** @type {(regions: {label?: string, charge?: string, objects: object}[]) => string[]} */
const census = (regions) =>
  regions
    .map((it) => JSON.stringify([it.label, it.charge, Object.entries(it.objects).sort()]))
    .sort();

/**
 * @param {Shown} seen
 * @param {Moment} moment
 */
function compareRegions(seen, { regions }) {
  const expected = regions.map((region) => ({ ...region, objects: tally(region) }));
  const drawn = seen.regions.flatMap((region) => Array(region.copies).fill(region));
  // An empty environment is not drawn around a skin.
  if (!drawn.some(({ id }) => id === null)) drawn.push({ label: "env", charge: "0", objects: {} });
  assert.deepEqual(census(drawn), census(expected));
  for (const { id, parent, objects } of seen.regions) {
    const region = expected.find((it) => it.id === id);
    assert.deepEqual([parent, objects], [region?.parent, region?.objects]);
  }
}

/**
 * @param {Shown} seen
 * @param {Moment} moment
 */
function compareStep(seen, { regions, phases, dissolved, rules }) {
  const isMerged = (/** @type {number | null} */ id) =>
    id !== null && regions.some((it) => it.id === id) && !seen.regions.some((it) => it.id === id);
  const rows = phases.flatMap(({ uses, changes }) =>
    [...new Set([...uses, ...changes].map(({ region }) => region))].map((region) => {
      const change = changes.find((it) => it.region === region);
      const own = uses.filter((it) => it.region === region);
      return {
        region,
        uses: own.map(
          ({ rule, indices, times }) => `${rule}${indices.length ? `[${indices}]` : ""} ${times}`,
        ),
        consumed: change ? tally(change.consumed) : {},
        produced: change ? tally(change.produced) : {},
      };
    }),
  );
  rows.sort((a, b) => (a.region ?? -1) - (b.region ?? -1));
  assert.deepEqual(
    seen.rows,
    rows.filter(({ region }) => !isMerged(region)),
  );

  /** @type {Record<number, string>} */
  const lit = {};
  for (const { rule, times } of phases.flatMap(({ uses }) => uses)) {
    const { line } = rules[rule].place;
    lit[line] = String(BigInt(lit[line] ?? 0) + BigInt(times));
  }
  assert.deepEqual(seen.lit, lit);
  assert.deepEqual(seen.dissolved, dissolved);
  const events = phases.flatMap(({ restructured = [] }) => restructured);
  assert.equal(seen.divided, events.filter(({ by }) => by === "division").length);
}

/**
 * @param {string} system With its flags.
 * @param {(seen: Shown, moment: Moment, page: Page) => void | Promise<void>} [also]
 */
async function follow(system, also) {
  const { steps } = JSON.parse(
    vesicle(`run ${system} --json --record run.jsonl --html run.html`).stdout,
  );
  await visit("run.html", async (page) => {
    for (const moment of replay(read("run.jsonl"))) {
      await unfold(page);
      const seen = await shown(page);
      assert.equal(seen.position, `Step ${moment.number} of ${steps}`);
      compareRegions(seen, moment);
      compareStep(seen, moment);
      await also?.(seen, moment, page);
      await page.keyboard.press("ArrowRight");
    }
  });
  vesicle("draw run.jsonl --html again.html");
  assert.ok(read("again.html") === read("run.html"), "the record gives another page");
  return steps;
}

test("MkNNG-P, with its distances as a matrix", async () => {
  const steps = await follow("mknng_p --seed 1", async (_, { number }, page) => {
    if (number === 2) assert.equal(await page.locator('.matrix [data-object^="D["]').count(), 72);
  });
  assert.equal(steps, 12);
});

test("the squares, with membranes that dissolve", async () => {
  assert.ok((await follow("squares --seed 7")) > 3);
});

test("SAT with active membranes, with equal siblings drawn once", async () => {
  let most = 0;
  await follow("sat_am --seed 1", ({ regions }) => {
    most = Math.max(most, ...regions.map(({ copies }) => copies));
  });
  assert.ok(most > 1);
});

test("SAT in a tissue, whose workers each trade a ticket for the first clause", async () => {
  /** @type {object[]} */
  const delivered = [];
  await follow("sat_tissue --seed 1", ({ crossings }) => {
    if (crossings["1>null"]?.["ticket[4]"]) delivered.push(crossings["null>1"]);
  });
  assert.deepEqual(delivered, [{ "c[1]": "1" }]);
});

test("the tissue loop, with what crosses each channel and each cell's best score", async () => {
  /** @type {Record<string, object>} */
  const ring = {};
  for (let cell = 0; cell < 8; cell++) {
    ring[`${cell}>${(cell + 1) % 8}`] = { rightward: "2" };
    ring[`${(cell + 1) % 8}>${cell}`] = { leftward: "2" };
    ring[`${cell}>null`] = { champion: "1" };
  }
  await follow("tissue_loop --seed 1 --steps 8", async (seen, { number, regions }, page) => {
    assert.deepEqual(seen.crossings, number === 0 ? {} : ring);
    for (const { label, values = [] } of regions.filter((it) => it.values?.length)) {
      const best = Math.min(...values.map(({ score }) => score));
      const charted = await page.textContent(`#scores [data-series="${label}"] small`);
      assert.equal(Number(charted), Number(best.toPrecision(6)));
    }
  });
});
