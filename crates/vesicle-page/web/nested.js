// Membranes inside membranes, each with its label at the lower right and its charge at the upper.

import { escaped, flow, grouped, PAINT, stack, tag } from "./markup.js";
import { multiset } from "./multiset.js";
import { counted, note, symbol, thousands } from "./notation.js";

/** @import {Bag, Box, Detail, Id, Region, View} from "./types.js" */

const PADDING = 12;
const GAP = 14;
const NARROWEST = 190;
const FOLDED_CHILDREN = 16;
/** Keeps a membrane clear of the wall above it. */
const STRUT = { width: 0, height: 5, draw: () => "" };
/** How far the sheets behind a membrane with equal siblings stick out. */
const SHEET = 3.5;

/** @type {Record<string, string | undefined>} */
const MADE = { division: "divided", separation: "separated", creation: "created" };

/** A frame, with what the reader wants of it. */
export class Scene {
  /**
   * @param {Detail} detail
   * @param {View} view
   */
  constructor(detail, view) {
    this.view = view;
    this.regions = detail.regions;
    this.activities = view.showsStep ? detail.activities : [];
    this.hasCharges = detail.regions.some((region) => region.charge !== "0");
  }

  /** @param {Id} id */
  children(id) {
    return this.regions.filter((region) => region.id !== null && region.parent === id);
  }

  /**
   * What is drawn of a region's contents.
   * @param {Region} region
   * @returns {Bag}
   */
  contents({ label, holds }) {
    const { sought, hidesRest } = this.view;
    if (!sought || !hidesRest || sought(label)) return holds;
    return {
      objects: holds.objects.filter(([object]) => sought(object)),
      rest: holds.rest?.filter(({ name }) => sought(name)),
      values: holds.values?.filter(({ name }) => sought(name)),
    };
  }

  /**
   * Whether it, or something in it, is sought.
   * @param {Region} region
   * @returns {boolean}
   */
  isFound(region) {
    const { sought } = this.view;
    const { objects, rest = [], values = [] } = region.holds;
    const names = [region.label, ...objects.map(([object]) => object)];
    names.push(...[...rest, ...values].map(({ name }) => name));
    return !sought || names.some(sought) || this.children(region.id).some((it) => this.isFound(it));
  }

  /**
   * The children that are drawn, with a note on the others. Folding spares the last, which is
   * often the output, and those that are sought.
   * @param {Region} parent
   * @param {number} [most]
   */
  brood(parent, most = FOLDED_CHILDREN) {
    const { sought, hidesRest, open } = this.view;
    const all = this.children(parent.id).filter((child) => !hidesRest || this.isFound(child));
    const found = sought ? all.filter((child) => this.isFound(child)) : [];
    const ranked = [...new Set([...found, ...all.slice(-1), ...all])];
    const kept = open.has(parent.id) ? ranked : ranked.slice(0, most);
    const folded = ranked.slice(kept.length).reduce((sum, child) => sum + this.size(child), 0);
    const missing = folded + parent.omitted;
    const remark = note(missing ? `… ${counted(missing, "more membrane")}` : "");
    return { shown: all.filter((child) => kept.includes(child)), remark, isFolded: folded > 0 };
  }

  /**
   * The membranes that a region stands for, with all inside them.
   * @param {Region} region
   * @returns {number}
   */
  size(region) {
    const inside = this.children(region.id).reduce((sum, child) => sum + this.size(child), 0);
    return region.copies * (1 + region.omitted + inside);
  }

  /**
   * @param {Region} region
   * @param {number} room
   */
  objects(region, room) {
    const made = this.activities.filter((it) => it.region === region.id).map((it) => it.produced);
    const fresh = new Set(made.flatMap((bag) => bag.objects.map(([object]) => object)));
    /** @type {(object: string) => string | undefined} */
    const classOf = (object) =>
      this.view.sought?.(object) ? "found" : fresh.has(object) ? "fresh" : undefined;
    return multiset(this.contents(region), {
      room,
      isOpen: this.view.open.has(region.id),
      classOf,
    });
  }

  /**
   * Marks a box as a region's. The page lets the reader fold and unfold it.
   * @param {Region} region
   * @param {Box} box
   * @param {boolean} isFolded
   */
  mark(region, box, isFolded) {
    const isOpen = this.view.open.has(region.id);
    const folds = this.view.showsStep && (isFolded || isOpen);
    return grouped(box, {
      "data-region": String(region.id),
      "data-label": region.label,
      "data-charge": region.charge,
      "data-copies": String(region.copies),
      tabindex: folds && "0",
      "aria-expanded": folds && String(isOpen),
      "aria-label": folds && `${isOpen ? "Fold" : "Unfold"} ${region.label}`,
    });
  }

  /**
   * A region's objects, and its membranes.
   * @param {Region} region
   * @param {number} room
   * @param {number} depth
   * @returns {{box: Box, isFolded: boolean}}
   */
  interior(region, room, depth) {
    const [objects, { shown, remark, isFolded }] = [this.objects(region, room), this.brood(region)];
    // Membranes stand beside a tall matrix, if that leaves them room, and fill its height first.
    const spare = room - objects.box.width - 2 * GAP;
    const isBeside = objects.box.height > 120 && spare > 1.5 * NARROWEST;
    const space = isBeside ? spare : room;
    const rows = Math.ceil(
      shown.length / Math.max(1, Math.floor((space + GAP) / (NARROWEST + GAP))),
    );
    const share = (space + GAP) / Math.ceil(shown.length / rows) - GAP;
    const membranes = shown.map((child) => this.membrane(child, share, depth + 1));
    const ghosts = this.view.showsStep ? (region.dissolved ?? []).map(ghost) : [];
    const within = (/** @type {number} */ part) =>
      stack([flow([...membranes, ...ghosts], part * space + 1, GAP, 6), remark], 2);
    const narrower = isBeside ? [0.3, 0.45, 0.6, 0.8].map(within) : [];
    const brood = narrower.find(({ height }) => height <= objects.box.height) ?? within(1);
    const box = isBeside
      ? flow([objects.box, stack([STRUT, brood], 0)], Infinity, 2 * GAP, 0)
      : stack([objects.box, brood], 8);
    return { box, isFolded: isFolded || objects.isFolded };
  }

  /**
   * Its label, and how many it stands for. The page adds how it came about and, where the label
   * is shared, its id.
   * @param {Region} region
   */
  caption({ id, label, copies, made = "" }) {
    const { showsStep, sought } = this.view;
    const isShared = this.regions.some((other) => other.label === label && other.id !== id);
    const words = [
      note((showsStep && MADE[made]) || "", 20),
      grouped(symbol(label, "1", LABEL), { class: sought?.(label) && "found" }),
      note(showsStep && isShared ? `#${id}` : "", 20),
    ];
    if (copies > 1) words.push(symbol(`× ${thousands(copies)}`, "1", LABEL));
    return flow(words, Infinity, 5, 0);
  }

  /**
   * @param {Region} region
   * @param {number} room
   * @param {number} depth
   */
  membrane(region, room, depth) {
    const sheets = Math.min(region.copies - 1, 2);
    const { box, isFolded } = this.interior(region, room - 2 * PADDING - sheets * SHEET - 4, depth);
    const caption = this.caption(region);
    const width = Math.max(box.width + 2 * PADDING, caption.width + 8, 48);
    const height = Math.max(box.height, 14) + 2 * PADDING - 6;
    const top = this.hasCharges ? 5 : 0;
    const isNew = this.view.showsStep && region.made;
    const isActive = isNew || this.activities.some((activity) => activity.region === region.id);
    const wall = `wall${depth % 2 ? "" : " even"}${isActive ? " active" : ""}`;
    const paint = { class: wall, fill: depth % 2 ? PAINT.paper : PAINT.wash, stroke: PAINT.ink };

    /** @type {Box["draw"]} */
    const draw = (x, y) => {
      let svg = "";
      for (let sheet = sheets; sheet >= 0; sheet--) {
        const at = { x: x + sheet * SHEET, y: y + top + sheet * SHEET, width, height, rx: 14 };
        svg += tag("rect", { ...at, ...paint, "stroke-width": sheet ? 0.6 : 1.2 });
      }
      if (this.hasCharges) svg += charge(region.charge, x + width - 4, y + top + 3);
      svg += caption.draw(x + width - caption.width - 4, y + top + height + sheets * SHEET - 1);
      return svg + box.draw(x + (width - box.width) / 2, y + top + PADDING - 3);
    };
    const outer = {
      width: width + Math.max(sheets * SHEET, top && 4),
      height: top + height + sheets * SHEET + 18,
    };
    return {
      ...this.mark(region, { ...outer, draw }, isFolded),
      body: { width, height: top + height, caption: caption.width },
    };
  }
}

export const LABEL = { scale: 0.82, isUpright: true };

/**
 * @param {string} sign
 * @param {number} x
 * @param {number} y
 */
function charge(sign, x, y) {
  const disc = { cx: x, cy: y, r: 7.5, class: "wall", fill: PAINT.paper, stroke: PAINT.ink };
  const type = {
    x,
    y: y + 4,
    "font-size": 12,
    "text-anchor": "middle",
    "font-weight": sign !== "0" && "bold",
  };
  return (
    tag("circle", { ...disc, "stroke-width": 0.8 }) +
    tag("text", type, escaped(sign.replace("-", "−")))
  );
}

/** The outline of what has no wall. */
export const DASHED = {
  class: "bare",
  fill: PAINT.paper,
  stroke: PAINT.quiet,
  "stroke-dasharray": "4 3",
  rx: 14,
};

/**
 * Where a membrane was before this step.
 * @param {string} label
 * @returns {Box}
 */
function ghost(label) {
  const [word, caption] = [note("dissolved"), symbol(label, "1", LABEL)];
  const width = Math.max(word.width + 2 * PADDING, caption.width + 8);
  /** @type {Box["draw"]} */
  const draw = (x, y) =>
    tag("rect", { x, y, width, height: 42, ...DASHED }) +
    word.draw(x + (width - word.width) / 2, y + 8) +
    caption.draw(x + width - caption.width - 4, y + 41);
  return grouped({ width, height: 60, draw }, { "data-dissolved": label });
}

/**
 * A cell-like system, with the environment's objects under it.
 * @param {Scene} scene
 * @returns {Box}
 */
export function nested(scene) {
  const [environment, room] = [scene.regions[0], scene.view.width];
  const membranes = scene.brood(environment).shown.map((skin) => scene.membrane(skin, room, 1));
  const ghosts = scene.view.showsStep ? (environment.dissolved ?? []).map(ghost) : [];
  const { box, isFolded } = scene.objects(environment, room - 80);
  const outside = flow([note(box.height ? "environment" : ""), box], Infinity, 10, 0);
  return stack([...membranes, ...ghosts, scene.mark(environment, outside, isFolded)], 2);
}
