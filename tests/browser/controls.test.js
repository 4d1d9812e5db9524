// The page's controls, its looks, and text and numbers that must arrive unchanged.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { read, shown, vesicle, visit, write } from "./harness.js";

vesicle("run mknng_p --seed 1 --html nine.html");

test("the slider, the keys and play move through the steps", () =>
  visit("nine.html", async (page) => {
    for (const [key, step] of Object.entries({
      End: 12,
      ArrowLeft: 11,
      Home: 0,
      "Shift+ArrowRight": 10,
    })) {
      await page.keyboard.press(key);
      assert.equal(await page.textContent("#position"), `Step ${step} of 12`);
    }
    await page.fill("#slider", "9");
    await page.keyboard.press("ArrowRight");
    assert.equal(await page.textContent("#position"), "Step 10 of 12");
    await page.keyboard.press(" ");
    await page.getByText("Step 12 of 12").waitFor();
    assert.equal(await page.textContent("#play"), "Play");
  }));

test("a search marks, filters and finds the next step", () =>
  visit("nine.html", async (page) => {
    await page.keyboard.press("/");
    await page.keyboard.type("h[1, *]\n");
    assert.equal(await page.textContent("#position"), "Step 11 of 12");
    assert.equal(await page.locator("#picture .found").count(), 3);
    await page.check("#filter");
    const contents = async () =>
      (await shown(page)).regions.map((it) => [it.label, Object.keys(it.objects)]);
    assert.deepEqual(await contents(), [
      ["skin", []],
      ["result", ["h[1,2]", "h[1,3]", "h[1,5]"]],
    ]);
    await page.fill("#search", "row[3]");
    assert.deepEqual(await contents(), [
      ["skin", []],
      ["row[3]", []],
    ]);
  }));

test("an object that is clicked goes on the chart", () =>
  visit("nine.html", async (page) => {
    await page.fill("#plotted", "h");
    await page.click('#picture [data-object="g"] text');
    assert.deepEqual(await page.locator("#counts small").allTextContents(), ["0", "27"]);
    await page.keyboard.press("End");
    assert.deepEqual(await page.locator("#counts small").allTextContents(), ["9", "0"]);
  }));

test("the page saves the same figure as --svg, and the README shows it", async () => {
  vesicle("run mknng_p --seed 1 --steps 6 --svg six.svg");
  await visit("nine.html", async (page) => {
    await page.fill("#slider", "6");
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
    assert.equal(readFileSync(await download.path(), "utf8"), read("six.svg"));
  });
  assert.equal(
    readFileSync(new URL("../../docs/mknng_p.svg", import.meta.url), "utf8"),
    read("six.svg"),
  );
});

test("it follows a dark screen, and fits a narrow one", () =>
  visit(
    "nine.html",
    async (page) => {
      const ink = () =>
        page.$eval("#picture svg", (svg) => Number(getComputedStyle(svg).fill.match(/\d+/)));
      assert.ok((await ink()) > 200);
      await page.click("#theme");
      assert.ok((await ink()) < 50);
      for (let step = 0; step <= 12; step++) {
        const spills = await page.$$eval("html, #picture", (all) =>
          all.some((it) => it.scrollWidth > it.clientWidth),
        );
        assert.ok(!spills, `step ${step} is too wide`);
        await page.keyboard.press("ArrowRight");
      }
    },
    { colorScheme: "dark", viewport: { width: 375, height: 720 } },
  ));

test("counts above 2^53 show exactly", () => {
  write("large.psys", "membrane skin { objects a^9007199254740993; double: a -> b^2; }");
  vesicle("run large.psys --html large.html");
  return visit("large.html", async (page) => {
    await page.keyboard.press("ArrowRight");
    const { regions, rows, lit } = await shown(page);
    assert.deepEqual(regions[0].objects, { b: "18014398509481986" });
    assert.deepEqual(
      [rows[0].consumed, lit],
      [{ a: "9007199254740993" }, { 1: "9007199254740993" }],
    );
    assert.equal(await page.textContent('[data-series="b"] small'), "18,014,398,509,481,986");
  });
});

test("markup in a comment or a name stays text", async () => {
  const markup = `</script><!--<script><img/src="x"/onerror="alert(1)">&amp;`;
  write(
    "a<b>.psys",
    `# ${markup}\ncell NAME { objects NAME; NAME: (NAME, NAME / lambda, d); }\ncell d {}`,
  );
  vesicle("run a<b>.psys --record marked.jsonl");
  // The language allows no such names, but a record may come from anywhere.
  write(
    "marked.jsonl",
    read("marked.jsonl").replaceAll("NAME", JSON.stringify(markup).slice(1, -1)),
  );
  vesicle("draw marked.jsonl --html marked.html --svg marked.svg");
  await visit("marked.html", async (page) => {
    await page.keyboard.press("ArrowRight");
    assert.equal(await page.title(), "a<b>.psys");
    assert.equal(await page.textContent('[data-line="1"]'), `# ${markup}`);
    for (const pane of ["#picture", "#account", "#counts"]) {
      assert.ok((await page.textContent(pane))?.includes(markup), pane);
    }
    assert.equal(await page.locator("img, b").count(), 0);
  });
  await visit("marked.svg", async (page) => {
    assert.ok(
      await page.evaluate((text) => document.documentElement.textContent?.includes(text), markup),
    );
    assert.equal(await page.locator("parsererror, script, img").count(), 0);
  });
});

test("a witness and a counterexample give pages", async () => {
  const claim = "claim never: in every computation, at the end, count(skin, c) == 0;";
  write("fork.psys", `membrane skin { objects a; a -> b; a -> c; }\n${claim}`);
  vesicle("verify fork.psys --html counterexample.html", 1);
  vesicle("explore fork.psys --witness 2 --html witness.html --record witness.jsonl");
  vesicle("draw witness.jsonl --html recorded.html");
  assert.ok(read("witness.html") === read("recorded.html"));
  await visit("counterexample.html", async (page) => {
    await page.keyboard.press("End");
    assert.deepEqual((await shown(page)).regions[0].objects, { c: "1" });
  });
});

test("a name with a space is one line of the chart", () => {
  write("spaced.psys", "membrane m { objects `red fox`^3; `red fox` -> (`red fox`, out); }");
  vesicle("run spaced.psys --html spaced.html");
  return visit("spaced.html", async (page) => {
    assert.equal(await page.inputValue("#plotted"), "`red fox`");
    assert.deepEqual(await page.locator("#counts small").allTextContents(), ["3"]);
  });
});
