// The run that a page holds: a head, and then two lines of JSON for each frame.

import { counted, parts, thousands } from "./notation.js";

/** @import {Detail, Head, Outline} from "./types.js" */

const ENDINGS = {
  halted: "Halted after",
  steps: "Stopped as asked after",
  interrupted: "Interrupted after",
  limit: "Stopped by a limit after",
  error: "Failed after",
};

export class Run {
  /** @param {string} text */
  constructor(text) {
    const [head, ...lines] = text.trim().split("\n");
    /** @type {Head} */
    this.head = JSON.parse(head);
    /** @type {Outline[]} */
    this.outlines = lines.filter((_, i) => i % 2 === 0).map((line) => JSON.parse(line));
    this.details = lines.filter((_, i) => i % 2 === 1);
    this.last = this.outlines.length - 1;
  }

  /**
   * A frame is parsed only when it is looked at.
   * @param {number} frame
   * @returns {Detail}
   */
  detail(frame) {
    return JSON.parse(this.details[frame]);
  }

  /**
   * The steps between a frame and the one before it.
   * @param {number} frame
   */
  gap(frame) {
    const [before, now] = [this.outlines[frame - 1], this.outlines[frame]];
    return before ? BigInt(now.step) - BigInt(before.step) - 1n : 0n;
  }

  /**
   * The frame whose step is nearest.
   * @param {number} step
   */
  near(step) {
    const distances = this.outlines.map((outline) => Math.abs(Number(outline.step) - step));
    return distances.indexOf(Math.min(...distances));
  }

  /** How it ended, and which steps the page lacks. */
  ending() {
    const { stop, steps, seed, error } = this.head;
    const [first, end] = [this.outlines[0].step, this.outlines[this.last].step];
    const chooser = seed === null ? "chosen by a search" : `seed ${seed}`;
    const sentences = [
      `${stop ? ENDINGS[stop] : "The record breaks off after"} ${counted(steps ?? end, "step")}, ${chooser}${error ? `: ${error}` : ""}.`,
    ];
    if (first !== "0") sentences.push(`This page begins at step ${thousands(first)}.`);
    const thinned = this.outlines.findIndex((_, frame) => this.gap(frame) > 0n);
    if (thinned > 0) {
      const missing = BigInt(steps ?? end) - BigInt(first) - BigInt(this.last);
      const stride = Math.max(...this.outlines.map((_, frame) => Number(this.gap(frame)))) + 1;
      const whole = thousands(this.outlines[thinned - 1].step);
      sentences.push(`Left out: ${counted(missing, "step")}.`);
      sentences.push(
        `The page has every step to ${whole}, then one in ${thousands(stride)}${(steps ?? end) === end ? ", and the last" : ""}.`,
      );
    }
    return sentences.join(" ");
  }
}

/**
 * The words of a search. Spaces inside brackets or back quotes do not part them.
 * @param {string} query
 */
export function words(query) {
  const found = query.match(/(`[^`]*`?|\[[^\]]*\]?|[^\s,[`])+/g) ?? [];
  return found.map((word) => word.replace(/`([^`]*)`?|\s/g, "$1"));
}

/**
 * The search that has these words.
 * @param {string[]} list
 */
export function phrase(list) {
  return list.map((word) => (words(word)[0] === word ? word : `\`${word}\``)).join(" ");
}

/**
 * A test for the objects or labels that a word names: `a`, the family `D`, `D[1,2]` or `D[1,*]`.
 * @param {string} word
 * @returns {(symbol: string) => boolean}
 */
export function matcher(word) {
  const wanted = parts(word.replaceAll("′", "'"));
  return (spelling) => {
    if (!spelling.startsWith(wanted.name)) return false;
    const { name, indices } = parts(spelling);
    if (name !== wanted.name || wanted.indices.length === 0) return name === wanted.name;
    const fits = wanted.indices.every((index, i) => index === "*" || index === indices[i]);
    return fits && indices.length === wanted.indices.length;
  };
}
