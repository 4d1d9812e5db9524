// Counts and scores over the steps that the page holds.

import { htmlTerm } from "./account.js";
import { escaped, tag } from "./markup.js";
import { parts, rounded, thousands } from "./notation.js";
import { matcher } from "./run.js";

/** @import {Run} from "./run.js" */
/** @import {Bag} from "./types.js" */

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {(bigint | number | null)[]} values One for each frame; null where it is not known.
 */

const COLOURS = 9;
const MOST_SERIES = 16;
const PLOT = { left: 50, right: 14, top: 8, bottom: 22, height: 190 };

/**
 * The copies of what a word names; null if the page left out some that it may name.
 * @param {Bag} totals
 * @param {string} word
 */
function copies({ objects, rest = [], values = [] }, word) {
  const [{ name, indices }, names] = [parts(word), matcher(word)];
  const found = objects.filter(([object]) => names(object));
  const counts = found.map((entry) => BigInt(entry[1]));
  counts.push(...values.filter((it) => it.name === word).map((it) => BigInt(it.count)));
  const isExact = found.some(([object]) => object === word);
  for (const lacking of isExact ? [] : rest) {
    if (lacking.name === word) counts.push(BigInt(lacking.copies));
    else if (
      lacking.name === name ||
      (lacking.name === "" && (lacking.arity > 0 || indices.length + counts.length === 0))
    )
      return null;
  }
  return counts.reduce((sum, count) => sum + count, 0n);
}

/**
 * @param {Run} run
 * @param {string[]} chosen
 * @returns {Series[]}
 */
export function countSeries(run, chosen) {
  return chosen.map((name) => ({
    name,
    values: run.outlines.map((it) => copies(it.totals, name)),
  }));
}

/**
 * A few families to begin with: those whose counts take the most values.
 * @param {Run} run
 */
export function liveliest(run) {
  const names = new Set();
  for (const { totals } of run.outlines) {
    for (const [object] of totals.objects) names.add(parts(object).name);
    for (const { name } of totals.values ?? []) names.add(name);
    if (names.size > MOST_SERIES) break;
  }
  const series = countSeries(run, [...names].slice(0, MOST_SERIES));
  const ranked = series.map(({ name, values }) => ({ name, variety: new Set(values).size }));
  return ranked
    .sort((a, b) => b.variety - a.variety)
    .slice(0, 4)
    .map(({ name }) => name);
}

/**
 * Each region's lowest score.
 * @param {Run} run
 */
export function scoreSeries(run) {
  /** @type {Map<number | null, Series>} */
  const all = new Map();
  run.outlines.forEach(({ scores }, frame) => {
    for (const [id, name, best] of scores) {
      const series = all.get(id) ?? { name, values: run.outlines.map(() => null) };
      series.values[frame] = best;
      all.set(id, series);
    }
  });
  return [...all.values()];
}

/**
 * Round values between two bounds.
 * @param {number} low
 * @param {number} high
 * @param {number} finest
 */
function ticks(low, high, finest) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / 5));
  const stride = Math.max(finest, unit * ([1, 2, 5].find((n) => n * unit * 5 >= high - low) ?? 10));
  const first = Math.ceil(low / stride);
  return Array.from({ length: 6 }, (_, i) => (first + i) * stride).filter((tick) => tick <= high);
}

/** @param {number} value */
function tickText(value) {
  if (Math.abs(value) < 1e4) return rounded(value);
  const notation = Math.abs(value) < 1e12 ? "compact" : "scientific";
  return value.toLocaleString("en", { notation, maximumSignificantDigits: 6 });
}

export class Chart {
  /**
   * @param {HTMLElement} pane
   * @param {Run} run
   * @param {(frame: number) => void} onPick
   */
  constructor(pane, run, onPick) {
    this.pane = pane;
    this.steps = run.outlines.map((outline) => Number(outline.step));
    this.span = Math.max(this.steps[run.last] - this.steps[0], 1);
    this.inner = 1;
    /** @type {Series[]} */
    this.series = [];
    pane.addEventListener("click", ({ target, clientX }) => {
      const left = /** @type {Element} */ (target).closest("svg")?.getBoundingClientRect().left;
      if (left === undefined) return;
      onPick(run.near(this.steps[0] + ((clientX - left - PLOT.left) / this.inner) * this.span));
    });
  }

  /** @param {number} step */
  x(step) {
    return PLOT.left + ((step - this.steps[0]) / this.span) * this.inner;
  }

  /**
   * @param {Series[]} all
   * @param {"counts" | "logarithms" | "scores"} scale
   */
  draw(all, scale) {
    this.series = all.slice(0, MOST_SERIES);
    const width = Math.max(this.pane.clientWidth - 28, 200);
    const [right, floor] = [width - PLOT.right, PLOT.height - PLOT.bottom];
    this.inner = right - PLOT.left;
    const isLog = scale === "logarithms";
    const lines = this.series.map(({ values }) =>
      values.map((value) =>
        value === null ? NaN : isLog ? Math.log10(Number(value)) : Number(value),
      ),
    );
    const known = lines.flat().filter(Number.isFinite);
    const low = scale === "scores" ? known.reduce((a, b) => Math.min(a, b), Infinity) : 0;
    const top = known.reduce((a, b) => Math.max(a, b), low);
    const high = top > low ? top : low + 1;
    /** @type {(value: number) => number} */
    const y = (value) => floor - 4 - ((value - low) / (high - low)) * (floor - 4 - PLOT.top);

    const levels = ticks(low, high, scale === "scores" ? 0 : 1).map((tick) => {
      const text = tickText(isLog ? 10 ** tick : tick);
      return (
        tag("line", { class: "grid", x1: PLOT.left, x2: right, y1: y(tick), y2: y(tick) }) +
        tag("text", { x: PLOT.left - 6, y: y(tick) + 4, "text-anchor": "end" }, text)
      );
    });
    const marks = ticks(this.steps[0], this.steps[0] + this.span, 1).map((step) =>
      tag("text", { x: this.x(step), y: floor + 15, "text-anchor": "middle" }, tickText(step)),
    );
    const paths = lines.map((line, i) => {
      const moves = line.map((value, frame) => {
        if (!Number.isFinite(value)) return "";
        const at = `${this.x(this.steps[frame]).toFixed(1)} ${y(value).toFixed(1)}`;
        return Number.isFinite(line[frame - 1]) ? `L${at}` : `M${at}h0`;
      });
      return tag("path", { class: "series", d: moves.join(""), style: `stroke:${colour(i)}` });
    });
    const cursor = tag("line", { class: "cursor", y1: PLOT.top, y2: floor });
    const keys = this.series.map(({ name }, i) => {
      const swatch = tag("span", { class: "swatch", style: `color:${colour(i)}` });
      const title = htmlTerm(name, "1", scale === "scores" ? "span" : "i");
      return tag("span", { "data-series": name }, `${swatch}${title} ${tag("small", {})}`);
    });
    const rest = all.length - this.series.length;
    const svg = {
      class: "plot",
      width,
      height: PLOT.height,
      role: "img",
      "aria-label": `${scale} by step`,
    };
    this.pane.innerHTML =
      tag("svg", svg, [...levels, ...marks, ...paths, cursor].join("")) +
      tag("p", { class: "legend" }, keys.join("") + escaped(rest ? `… ${rest} more` : ""));
  }

  /**
   * Moves the cursor, and writes the values there in the legend.
   * @param {number} frame
   */
  point(frame) {
    this.pane
      .querySelector(".cursor")
      ?.setAttribute("transform", `translate(${this.x(this.steps[frame])})`);
    this.pane.querySelectorAll("[data-series] small").forEach((label, i) => {
      const value = this.series[i].values[frame];
      label.textContent =
        value === null ? "–" : typeof value === "bigint" ? thousands(value) : rounded(value);
    });
  }
}

/** @param {number} series */
function colour(series) {
  return `var(--series-${series % COLOURS})`;
}
