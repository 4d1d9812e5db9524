// A tissue as a graph: cells on a ring, and on each channel what crossed it in the step.

import { flow, greatest, grouped, PAINT, stack, tag } from "./markup.js";
import { term } from "./multiset.js";
import { DASHED, LABEL } from "./nested.js";
import { note, symbol } from "./notation.js";

/** @import {Scene} from "./nested.js" */
/** @import {Box, Crossing, Id} from "./types.js" */

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {Box & {body: {width: number, height: number, caption: number}}} Cell
 * @typedef {{box: Box} & Point} Placed A box and its top left corner.
 */

const CELL_ROOM = 210;
const FOLDED_CELLS = 10;
const CARGO_SCALE = 0.85;

/**
 * @param {Scene} scene
 * @returns {Cell}
 */
function environmentCell(scene) {
  const { box, isFolded } = scene.objects(scene.regions[0], CELL_ROOM);
  const inside = stack([box, symbol("environment", "1", LABEL)], 0, 0.5);
  const body = { width: inside.width + 24, height: inside.height + 16, caption: 0 };
  /** @type {Box["draw"]} */
  const draw = (x, y) =>
    tag("rect", { x, y, width: body.width, height: body.height, ...DASHED }) +
    inside.draw(x + 12, y + 8);
  return { ...scene.mark(scene.regions[0], { ...body, draw }, isFolded), body };
}

/**
 * How far from a cell's centre a ray leaves it, label included.
 * @param {Cell} cell
 * @param {Point} ray
 */
function reach({ body, height }, ray) {
  const meetsLabel =
    ray.y > 0 && (ray.x / ray.y) * (height - body.height / 2) > body.width / 2 - body.caption - 12;
  const down = meetsLabel && body.caption ? height - body.height / 2 + 2 : body.height / 2 + 5;
  return Math.min((body.width / 2 + 5) / Math.abs(ray.x), down / Math.abs(ray.y));
}

/**
 * The line between two cells, moved sideways by `shift`.
 * @param {[Cell, Point]} from
 * @param {[Cell, Point]} to
 * @param {number} shift
 */
function segment([first, a], [second, b], shift) {
  const distance = Math.hypot(b.x - a.x, b.y - a.y);
  const ray = { x: (b.x - a.x) / distance, y: (b.y - a.y) / distance };
  const side = { x: ray.y, y: -ray.x };
  /** @type {(along: number, across?: number) => Point} */
  const at = (along, across = 0) => ({
    x: a.x + ray.x * along + side.x * (shift + across),
    y: a.y + ray.y * along + side.y * (shift + across),
  });
  return {
    at,
    side,
    start: reach(first, ray),
    end: distance - reach(second, { x: -ray.x, y: -ray.y }),
  };
}

/** @param {Point[]} points */
function through(points) {
  return `M${points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;
}

/** @param {Crossing} crossing */
function cargo({ from, to, objects, more }) {
  const terms = objects.map((entry) => term(entry, undefined, CARGO_SCALE));
  const box = flow([...terms, note(more ? `… ${more} more` : "", 20)], 120, 5, 0);
  return grouped(box, { class: "cargo", "data-from": String(from), "data-to": String(to) });
}

/**
 * @param {Placed} a
 * @param {Placed} b
 */
function collide(a, b) {
  const across = a.x < b.x + b.box.width + 3 && b.x < a.x + a.box.width + 3;
  return across && a.y < b.y + b.box.height && b.y < a.y + a.box.height;
}

/**
 * Who stands on the ring. From four cells on the environment is the hub, since any of them may talk
 * to it, unless a channel between two cells would pass through it.
 * @param {Id[]} ids
 * @param {Id[][]} channels
 */
function ringOf(ids, channels) {
  /** @type {Id[]} */
  const cells = ids.filter((id) => id !== null);
  const passesHub = channels.some((ends) => {
    const [a, b] = ends.map((id) => cells.indexOf(id));
    const apart = Math.abs(a - b);
    return a >= 0 && b >= 0 && Math.min(apart, cells.length - apart) > cells.length / 3;
  });
  return cells.length < 4 || passesHub ? ids : cells;
}

/**
 * The graph on a ring of one size.
 * @param {Map<Id, Cell>} cells
 * @param {{channels: [Id, Id][], crossings: (Crossing & {box: Box})[]}} links
 * @param {Point} radius
 */
function arrange(cells, { channels, crossings }, radius) {
  const ring = ringOf([...cells.keys()], [...channels, ...crossings.map((it) => [it.from, it.to])]);
  /** @type {Map<Id, [Cell, Point]>} */
  const spots = new Map();
  for (const [id, cell] of cells) {
    const angle = ((2 * ring.indexOf(id) - 1) / ring.length - 0.5) * Math.PI;
    const out = Number(ring.includes(id));
    spots.set(id, [
      cell,
      { x: out * radius.x * Math.cos(angle), y: out * radius.y * Math.sin(angle) },
    ]);
  }
  /** @type {Placed[]} */
  const placed = [...spots.values()].map(([box, { x, y }]) => ({
    box,
    x: x - box.body.width / 2,
    y: y - box.body.height / 2,
  }));
  /** @type {(from: Id, to: Id) => boolean} */
  const isUsed = (from, to) => crossings.some((it) => it.from === from && it.to === to);
  /** @type {(from: Id, to: Id, shift: number) => ReturnType<typeof segment> | undefined} */
  const between = (from, to, shift) => {
    const [a, b] = [spots.get(from), spots.get(to)];
    return a && b && a !== b ? segment(a, b, shift) : undefined;
  };

  let [lines, shortest] = ["", Infinity];
  for (const [from, to] of channels) {
    const line = between(from, to, 0);
    if (!line) continue;
    shortest = Math.min(shortest, line.end - line.start);
    if (isUsed(from, to) || isUsed(to, from)) continue;
    const d = through([line.at(line.start), line.at(line.end)]);
    lines += tag("path", { d, class: "channel", stroke: PAINT.quiet, "stroke-width": 0.7 });
  }
  for (const { from, to, box } of crossings) {
    const line = between(from, to, isUsed(to, from) ? 3.5 : 0);
    if (!line) continue;
    const { at, side, start, end } = line;
    const d = `${through([at(start), at(end - 6)])}${through([at(end), at(end - 7, 2.4), at(end - 7, -2.4)])}Z`;
    lines += tag("path", {
      d,
      class: "arrow",
      stroke: PAINT.ink,
      fill: PAINT.ink,
      "stroke-width": 0.9,
    });
    const clearance = (Math.abs(side.x) * box.width + Math.abs(side.y) * (box.height - 4)) / 2 + 3;
    const centre = at((start + end) / 2, clearance);
    placed.push({ box, x: centre.x - box.width / 2, y: centre.y - box.height / 2 });
  }
  const isClear =
    shortest >= 44 && !placed.some((a, i) => placed.slice(0, i).some((b) => collide(a, b)));
  return { placed, lines, isClear };
}

/**
 * @param {Scene} scene
 * @param {[Id, Id][]} channels
 * @param {Crossing[]} crossings
 * @returns {Box}
 */
export function tissue(scene, channels, crossings) {
  const { shown, remark, isFolded } = scene.brood(scene.regions[0], FOLDED_CELLS);
  /** @type {Map<Id, Cell>} */
  const cells = new Map(shown.map((cell) => [cell.id, scene.membrane(cell, CELL_ROOM, 2)]));
  cells.set(null, environmentCell(scene));
  const links = { channels, crossings: crossings.map((it) => ({ ...it, box: cargo(it) })) };

  // The ring grows until nothing overlaps. Labels of a dense graph may do so at any size.
  const aspect = scene.view.width < 520 ? 0.75 : 1.4;
  const least = Math.max(
    50,
    greatest([...cells.values()].map((cell) => cell.height)) * cells.size * 0.1,
  );
  let graph = arrange(cells, links, { x: least * aspect, y: least });
  for (let y = least; !graph.isClear && y < 6 * least; y *= 1.05) {
    graph = arrange(cells, links, { x: y * aspect, y });
  }

  const { placed, lines } = graph;
  const [left, top] = [greatest(placed.map((it) => -it.x)), greatest(placed.map((it) => -it.y))];
  /** @type {Box} */
  const whole = {
    width: left + greatest(placed.map((it) => it.x + it.box.width)),
    height: top + greatest(placed.map((it) => it.y + it.box.height)),
    draw: (x, y) => {
      const transform = `translate(${(x + left).toFixed(1)} ${(y + top).toFixed(1)})`;
      return tag("g", { transform }, lines + placed.map((it) => it.box.draw(it.x, it.y)).join(""));
    },
  };
  return stack(
    [whole, remark.height ? scene.mark(scene.regions[0], remark, isFolded) : remark],
    4,
    0.5,
  );
}
