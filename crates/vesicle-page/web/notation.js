// Objects as papers set them: an italic name, indices below and the count above.

import { escaped, PAINT, tag } from "./markup.js";

/** @import {Box} from "./types.js" */

export const FONT = "'Times New Roman', 'Liberation Serif', 'Nimbus Roman', Times, serif";
export const TYPE_SIZE = 17;
const SCRIPT_SIZE = 11.5;
export const NOTE_SIZE = 13;

/** A figure is drawn where no font can be asked, so these are Times's widths, in ems. */
const WIDTHS = /** @type {const} */ ([
  [" ,.′", 0.25],
  ["fijlt:;", 0.28],
  ["()[]I", 0.33],
  ["rsz", 0.39],
  ["cekvxyJ", 0.45],
  ["abdghnopqu0123456789_?#", 0.5],
  ["+−×FLSTYZ", 0.58],
  ["ABEPRXw", 0.66],
  ["CDGHKNOQUVm", 0.73],
]);

/**
 * @param {string} text
 * @param {number} size
 */
export function textWidth(text, size) {
  let ems = 0;
  for (const character of text) ems += WIDTHS.find(([all]) => all.includes(character))?.[1] ?? 0.95;
  return ems * size;
}

/**
 * The name and the indices in a spelling such as `D[1,2]`.
 * @param {string} spelling
 */
export function parts(spelling) {
  const [, name = spelling, indices] = /^([^[]*)\[(.*)\]$/.exec(spelling) ?? [];
  return { name, indices: indices?.split(",") ?? [] };
}

/**
 * A spelling with real primes and minus signs.
 * @param {string} spelling
 */
export function typeset(spelling) {
  const { name, indices } = parts(spelling);
  return { name: name.replaceAll("'", "′"), below: indices.join(",").replaceAll("-", "−") };
}

/**
 * A whole number of any length, with its thousands marked.
 * @param {string | number | bigint} count
 */
export function thousands(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

/**
 * @param {string | number | bigint} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${thousands(count)} ${noun}${String(count) === "1" ? "" : "s"}`;
}

/** @param {number} score */
export function rounded(score) {
  return String(Number(score.toPrecision(6))).replace(/^-/, "−");
}

/**
 * @param {string} spelling
 * @param {string} [count]
 * @param {{scale?: number, isUpright?: boolean}} [style]
 * @returns {Box}
 */
export function symbol(spelling, count = "1", { scale = 1, isUpright = false } = {}) {
  const { name, below } = typeset(spelling);
  const above = count === "1" ? "" : count;
  const [size, small] = [TYPE_SIZE * scale, SCRIPT_SIZE * Math.max(scale, 0.9)];
  const stem = textWidth(name, size) + 0.5;
  /** @type {(text: string, x: number, y: number) => string} */
  const script = (text, x, y) => text && tag("text", { x, y, "font-size": small }, escaped(text));
  const font = { "font-size": scale !== 1 && size, "font-style": !isUpright && "italic" };
  return {
    width: stem + Math.max(textWidth(below, small), above ? textWidth(above, small) + 1 : 0),
    height: 24 * scale,
    draw: (x, y) =>
      tag("text", { x, y: y + 17 * scale, ...font }, escaped(name)) +
      script(below, x + stem, y + 21.5 * scale) +
      script(above, x + stem + 1, y + 10 * scale),
  };
}

/**
 * Small, quiet words.
 * @param {string} text
 * @param {number} [height]
 * @returns {Box}
 */
export function note(text, height = 24) {
  const style = { class: "quiet", fill: PAINT.quiet, "font-size": NOTE_SIZE };
  return {
    width: textWidth(text, NOTE_SIZE),
    height: text ? height : 0,
    draw: (x, y) => tag("text", { x, y: y + height * 0.71, ...style }, escaped(text)),
  };
}
