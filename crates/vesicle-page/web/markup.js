// SVG and HTML as strings, and boxes to lay them out with.

/** @import {Box} from "./types.js" */

/** A figure's colours. The page overrides them by class, for light and dark. */
export const PAINT = { ink: "#1b1f24", quiet: "#667080", paper: "#ffffff", wash: "#f1f4f8" };

/**
 * Text that stays text, in an element or an attribute. XML cannot hold control characters.
 * @param {string} text
 */
export function escaped(text) {
  return text
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(/[^\t -\ufffd]/g, " ");
}

/**
 * @param {string} name
 * @param {Record<string, string | number | false | undefined>} attributes
 * @param {string} [inner] Markup.
 */
export function tag(name, attributes, inner = "") {
  const written = Object.entries(attributes).map(([key, value]) => {
    if (value === undefined || value === false) return "";
    return ` ${key}="${typeof value === "number" ? Math.round(value * 10) / 10 : escaped(value)}"`;
  });
  return `<${name}${written.join("")}>${inner}</${name}>`;
}

/** @param {number[]} numbers */
export function greatest(numbers) {
  return numbers.reduce((a, b) => Math.max(a, b), 0);
}

/**
 * Boxes one above the other, without the empty ones.
 * @param {Box[]} boxes
 * @param {number} gap
 * @param {number} [align] 0 for left, 0.5 for centred.
 * @returns {Box}
 */
export function stack(boxes, gap, align = 0) {
  const full = boxes.filter((box) => box.height > 0);
  const width = greatest(full.map((box) => box.width));
  let bottom = -gap;
  const tops = full.map((box) => {
    bottom += gap + box.height;
    return bottom - box.height;
  });
  return {
    width,
    height: Math.max(bottom, 0),
    draw: (x, y) =>
      full.map((box, i) => box.draw(x + align * (width - box.width), y + tops[i])).join(""),
  };
}

/**
 * Boxes in rows, as words are set in lines.
 * @param {Box[]} boxes
 * @param {number} room
 * @param {number} gap Between neighbours.
 * @param {number} leading Between rows.
 */
export function flow(boxes, room, gap, leading) {
  /** @type {{box: Box, left: number}[][]} */
  const rows = [];
  let left = 0;
  for (const box of boxes.filter((each) => each.height > 0)) {
    if (rows.length === 0 || left + box.width > room) {
      rows.push([]);
      left = 0;
    }
    rows[rows.length - 1].push({ box, left });
    left += box.width + gap;
  }
  /** @type {Box[]} */
  const lines = rows.map((row) => ({
    width: greatest(row.map((it) => it.left + it.box.width)),
    height: greatest(row.map((it) => it.box.height)),
    draw: (x, y) => row.map((it) => it.box.draw(x + it.left, y)).join(""),
  }));
  return stack(lines, leading);
}

/**
 * A box in a group that has attributes.
 * @param {Box} box
 * @param {Record<string, string | false | undefined>} attributes
 * @returns {Box}
 */
export function grouped(box, attributes) {
  return { ...box, draw: (x, y) => tag("g", attributes, box.draw(x, y)) };
}
