// A frame as SVG, for the page and for a paper.

import { PAINT, tag } from "./markup.js";
import { nested, Scene } from "./nested.js";
import { FONT, note, TYPE_SIZE } from "./notation.js";
import { tissue } from "./tissue.js";

/** @import {Box, Detail, Head, View} from "./types.js" */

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
 * A configuration for print: black on white, with nothing marked by the step.
 * @param {Head} head
 * @param {Detail} detail
 * @param {Partial<View>} [wishes]
 */
export function figure(head, detail, wishes = {}) {
  const view = { open: new Set(), sought: null, hidesRest: false, ...wishes };
  return `${picture(head, detail, { ...view, width: 860, showsStep: false })}\n`;
}
