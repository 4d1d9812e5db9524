// What a region holds: objects in lines, two-index families as matrices, and what is left out.

import { escaped, flow, greatest, grouped, PAINT, stack, tag } from "./markup.js";
import { NOTE_SIZE, note, parts, rounded, symbol, textWidth, thousands } from "./notation.js";

/** @import {Bag, Box, Entry} from "./types.js" */

/**
 * @typedef {object} Setting
 * @property {number} room
 * @property {boolean} isOpen
 * @property {(object: string) => string | undefined} classOf
 */

/** A region folds once it lists more than one object for so many pixels of its width. */
const PIXELS_PER_OBJECT = 6;
const FEWEST_FOLDED = 32;
const FOLDED_FAMILY = 10;
const FOLDED_SIDE = 12;
const SHORT_VALUE = 24;
/** Lines above a matrix may be this long, and no longer than it otherwise. */
const ABOVE_MATRIX = 340;
const ROW_HEIGHT = 16;

/**
 * The distinct values of one index, in order.
 * @param {Entry[]} entries
 * @param {number} position
 */
function axis(entries, position) {
  const values = new Set(entries.map(([object]) => parts(object).indices[position]));
  return [...values].sort((a, b) => Number(a) - Number(b));
}

/** @param {Entry[]} family */
function isMatrix(family) {
  if (family.length < 8 || parts(family[0][0]).indices.length !== 2) return false;
  const [rows, columns] = [axis(family, 0).length, axis(family, 1).length];
  return rows > 2 && columns > 2 && family.length >= 0.25 * rows * columns;
}

/**
 * As much of a matrix as fits, and how many entries do not.
 * @param {Entry[]} family
 * @param {Setting} setting
 */
function matrix(family, { room, isOpen, classOf }) {
  const { name } = parts(family[0][0]);
  const [title, allRows, allColumns] = [symbol(name), axis(family, 0), axis(family, 1)];
  /** @type {(texts: string[]) => number} */
  const widest = (texts) => greatest(texts.map((text) => textWidth(text, NOTE_SIZE)));
  const pitch = widest([...allColumns, ...family.map((entry) => entry[1])]) + 9;
  const left = Math.max(title.width, widest(allRows)) + 7;
  const fitting = Math.max(3, Math.min(FOLDED_SIDE, Math.floor((room - left - 20) / pitch)));
  const columns = isOpen ? allColumns : allColumns.slice(0, fitting);
  const rows = isOpen ? allRows : allRows.slice(0, FOLDED_SIDE);
  const cells = family.map(([object, count]) => {
    const [i, j] = parts(object).indices;
    return { object, count, row: rows.indexOf(i), column: columns.indexOf(j) };
  });
  const drawn = cells.filter((cell) => cell.row >= 0 && cell.column >= 0);
  const [width, top, height] = [
    left + columns.length * pitch + 6,
    20,
    rows.length * ROW_HEIGHT + 3,
  ];

  /** @type {Box["draw"]} */
  const draw = (x, y) => {
    /** @type {(row: number, column: number) => {x: number, y: number}} */
    const at = (row, column) => ({
      x: x + left + (column + 1) * pitch - 2,
      y: y + top + (row + 1) * ROW_HEIGHT - 2,
    });
    const indices = [
      ...columns.map((j, column) => tag("text", { ...at(0, column), y: y + 14 }, escaped(j))),
      ...rows.map((i, row) => tag("text", { ...at(row, 0), x: x + left - 5 }, escaped(i))),
    ];
    const counts = drawn.map(({ object, count, row, column }) => {
      const data = { class: classOf(object), "data-object": object, "data-count": count };
      return tag("text", { ...at(row, column), ...data }, escaped(count));
    });
    const brackets = `M${x + left + 4} ${y + top}h-4v${height}h4M${x + width - 4} ${y + top}h4v${height}h-4`;
    const quiet = { class: "quiet", fill: PAINT.quiet, "font-size": 10.5 };
    return (
      title.draw(x, y - 3) +
      tag("path", {
        d: brackets,
        class: "line",
        fill: "none",
        stroke: PAINT.ink,
        "stroke-width": 0.8,
      }) +
      tag(
        "g",
        { class: "matrix", "text-anchor": "end", "font-size": NOTE_SIZE },
        tag("g", quiet, indices.join("")) + counts.join(""),
      )
    );
  };
  const folded = family.length - drawn.length;
  return { box: { width, height: top + height + 2, draw }, folded };
}

/**
 * @param {Entry} entry
 * @param {string} [className]
 * @param {number} [scale]
 */
export function term([object, count], className, scale = 1) {
  const data = { class: className, "data-object": object, "data-count": count };
  return grouped(symbol(object, count, { scale }), data);
}

/**
 * @param {Bag} bag
 * @param {Setting} setting
 * @returns {{box: Box, isFolded: boolean}}
 */
export function multiset(bag, setting) {
  const { room, isOpen, classOf } = setting;
  /** @type {Map<string, Entry[]>} */
  const families = new Map();
  for (const entry of bag.objects) {
    const { name, indices } = parts(entry[0]);
    const key = `${indices.length} ${name}`;
    if (!families.get(key)?.push(entry)) families.set(key, [entry]);
  }

  const rest = new Map((bag.rest ?? []).map((it) => [`${it.arity} ${it.name}`, it.kinds]));
  const listed = [...families.values()].filter((family) => !isMatrix(family)).flat().length;
  const most = Math.max(room / PIXELS_PER_OBJECT, FEWEST_FOLDED);
  const share = isOpen || listed <= most ? Infinity : FOLDED_FAMILY;
  /** @type {(kinds: number, height?: number) => Box} */
  const more = (kinds, height) => note(kinds ? `… ${thousands(kinds)} more` : "", height);
  /** @type {[Box[], Box[]]} */
  const [words, matrices] = [[], []];
  let [isFolded, unlisted] = [false, 0];
  for (const [key, family] of families) {
    const lacking = rest.get(key) ?? 0;
    rest.delete(key);
    if (isMatrix(family)) {
      const { box, folded } = matrix(family, setting);
      matrices.push(stack([box, more(folded + lacking, 16)], 0, 1));
      isFolded ||= folded > 0;
    } else if (!isOpen && words.length >= most && listed > most) {
      unlisted += family.length + lacking;
      isFolded = true;
    } else {
      const shown = family.slice(0, share);
      words.push(...shown.map((entry) => term(entry, classOf(entry[0]))));
      words.push(more(family.length - shown.length + lacking));
      isFolded ||= shown.length < family.length;
    }
  }
  for (const kinds of rest.values()) unlisted += kinds;
  words.push(more(unlisted));

  const values = (bag.values ?? []).map(({ name, count, best, value = "" }) => {
    const short = count === 1 && value.length <= SHORT_VALUE ? `= ${value}` : "";
    const text = note(best === null ? short : `${count > 1 ? "best" : "score"} ${rounded(best)}`);
    /** @type {Box} */
    const score = {
      ...text,
      draw: (x, y) => tag("g", {}, tag("title", {}, escaped(value)) + text.draw(x, y)),
    };
    return flow([term([name, String(count)], classOf(name)), score], Infinity, 7, 0);
  });
  const grids = flow(matrices, room, 16, 8);
  const measure = grids.height ? Math.min(room, Math.max(grids.width, ABOVE_MATRIX)) : room;
  const lines = [flow(words, measure, 7, 1), ...values];
  return { box: stack([stack(lines, 0), grids], 6), isFolded };
}
