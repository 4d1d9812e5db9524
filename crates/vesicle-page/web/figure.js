// A frame as SVG, for the page and for a paper.

import { PAINT, tag } from "./markup.js";
import { nested, Scene } from "./nested.js";
import { FONT, note, TYPE_SIZE } from "./notation.js";
import { tissue } from "./tissue.js";

/** @import {Box, Detail, Head, Id, Region, View} from "./types.js" */

const MARGIN = 8;

/**
 * @param {Head} head
 * @param {Detail} detail
 * @param {View} view
 * @returns {Box & {isGraph?: boolean}}
 */
function layout(head, detail, view) {
  if (detail.regions.length === 0) return note("This configuration is too large to draw.");
  const scene = new Scene(detail, { ...view, width: view.width - 2 * MARGIN });
  const cells = scene.children(null).reduce((sum, cell) => sum + cell.copies, 0);
  if (cells + detail.regions[0].omitted < 2) return nested(scene);
  return { ...tissue(scene, head.channels, detail.crossings), isGraph: true };
}

/**
 * It has no ids, scripts or style sheets, so any editor opens it, and several can share a page.
 * @param {Head} head
 * @param {Detail} detail
 * @param {View} view
 */
export function picture(head, detail, view) {
  const box = layout(head, detail, view);
  const [width, height] = [box.width, box.height].map((side) => Math.ceil(side) + 2 * MARGIN);
  const size = { width, height, viewBox: `0 0 ${width} ${height}` };
  const type = { "font-family": FONT, "font-size": TYPE_SIZE, fill: PAINT.ink };
  const paper = view.showsStep ? "" : tag("rect", { width, height, fill: PAINT.paper });
  const root = {
    xmlns: "http://www.w3.org/2000/svg",
    class: box.isGraph && "graph",
    ...size,
    ...type,
  };
  return tag("svg", root, paper + box.draw(MARGIN, MARGIN));
}

/**
 * A frame tells siblings apart by what they did, which a figure does not show. Cells stay apart,
 * for their channels, and so does whatever the frame holds only in part.
 * @param {Region[]} regions
 * @param {Id} parent
 * @returns {Map<string, Region[]>} Each unequal child followed by all in it, keyed by its looks.
 */
function merged(regions, parent) {
  const kinds = new Map();
  for (const child of regions.filter((it) => it.id !== null && it.parent === parent)) {
    const { id, label, charge, holds, omitted } = child;
    const inside = [...merged(regions, id)];
    const isApart = parent === null || omitted > 0 || holds.rest || holds.values;
    const below = inside.map(([looks, [first]]) => `${first.copies}${looks}`).sort();
    const looks = `(${isApart ? id : JSON.stringify([label, charge, holds])}${below})`;
    if (kinds.has(looks)) kinds.get(looks)[0].copies += child.copies;
    else kinds.set(looks, [{ ...child }, ...inside.flatMap(([, all]) => all)]);
  }
  return kinds;
}

/**
 * A configuration for print: black on white, with nothing marked by the step.
 * @param {Head} head
 * @param {Detail} detail
 * @param {Partial<View>} [wishes]
 */
export function figure(head, detail, wishes = {}) {
  const view = { open: new Set(), sought: null, hidesRest: false, ...wishes };
  const regions = [detail.regions.slice(0, 1), ...merged(detail.regions, null).values()].flat();
  return `${picture(head, { ...detail, regions }, { ...view, width: 860, showsStep: false })}\n`;
}
