// What a step did, as a table: in each region the rules used, and what was consumed and made.

import { escaped, tag } from "./markup.js";
import { counted, rounded, thousands, typeset } from "./notation.js";

/** @import {Activity, Bag, Detail, Head, View} from "./types.js" */

/** The items of one list, and the rows, that show until the reader asks for all. */
const LISTED = 12;
const ROWS = 24;

/** @type {Record<string, string | undefined>} */
const EVENTS = {
  charge: "got a new charge",
  creation: "created",
  dissolution: "dissolved",
  division: "made by division",
  separation: "made by separation",
};

/**
 * @param {string} spelling
 * @param {string} [count]
 * @param {string} [face] The element that sets the name.
 */
export function htmlTerm(spelling, count = "1", face = "i") {
  const { name, below } = typeset(spelling);
  const scripts =
    tag("sup", {}, count === "1" ? "" : escaped(count)) + tag("sub", {}, escaped(below));
  const inner = tag(face, {}, escaped(name)) + tag("span", { class: "scripts" }, scripts);
  return tag("span", { class: "term", "data-object": spelling, "data-count": count }, inner);
}

/** @param {string} text */
function aside(text) {
  return tag("small", {}, escaped(text));
}

/**
 * @param {string[]} items Markup.
 * @param {number} lacking How many more there were than the page holds.
 * @param {boolean} isWhole
 */
function listing(items, lacking, isWhole) {
  const shown = isWhole ? items : items.slice(0, LISTED);
  const more = items.length - shown.length + lacking;
  return [...shown, more ? aside(`…\u00a0${thousands(more)}\u00a0more`) : ""].join(" ");
}

/**
 * @param {Bag} bag
 * @param {(object: string) => boolean} keeps
 * @param {boolean} isWhole
 */
function bagCell({ objects, rest = [], values = [] }, keeps, isWhole) {
  const valued = values
    .filter(({ name }) => keeps(name))
    .map(({ name, count, best }) => {
      const inner =
        htmlTerm(name, String(count)) + (best === null ? "" : aside(`\u00a0(${rounded(best)})`));
      return tag("span", { class: "scored" }, inner);
    });
  const plain = objects.filter(([object]) => keeps(object)).map((entry) => htmlTerm(...entry));
  const lacking = rest.filter(({ name }) => keeps(name)).reduce((sum, it) => sum + it.kinds, 0);
  return listing([...valued, ...plain], lacking, isWhole);
}

/**
 * @param {Head} head
 * @param {Activity} activity
 * @param {boolean} isWhole
 */
function usesCell(head, { uses, more }, isWhole) {
  const items = uses.map(([number, indices, times]) => {
    const { name = `rule ${number}`, text = "", variables = "" } = head.rules[number] ?? {};
    const values = indices && `${variables} = ${indices.slice(1, -1)}`;
    const written =
      name === null
        ? tag("code", {}, escaped(text.replace(/ for .*/, "")))
        : htmlTerm(name + indices, "1", "span");
    const remarks = [name === null ? values : "", times === "1" ? "" : `×${thousands(times)}`];
    const data = { "data-rule": String(number), "data-indices": indices, "data-times": times };
    return tag(
      "span",
      { class: "use", title: text, ...data },
      `${written} ${aside(remarks.join(" ").trim())}`,
    );
  });
  return listing(items, more, isWhole);
}

/**
 * Whether something that is sought took part.
 * @param {Activity} activity
 * @param {(symbol: string) => boolean} sought
 */
export function concerns({ label, consumed, produced }, sought) {
  /** @type {(bag: Bag) => boolean} */
  const holds = ({ objects, rest = [], values = [] }) =>
    objects.some(([object]) => sought(object)) ||
    [...rest, ...values].some(({ name }) => sought(name));
  return sought(label) || holds(consumed) || holds(produced);
}

/**
 * @param {Head} head
 * @param {Detail} detail
 * @param {View} view
 * @param {boolean} isWhole Whether to list all that the page holds.
 */
export function account(head, detail, { sought, hidesRest }, isWhole) {
  if (detail.rules.length === 0)
    return tag("p", { class: "remark" }, "Press → to make a step, or the space bar to play.");
  const filter = hidesRest ? sought : null;
  const activities = detail.activities.filter((activity) => !filter || concerns(activity, filter));
  const rows = (isWhole ? activities : activities.slice(0, ROWS)).map((activity) => {
    const { region, label, phase, consumed, produced } = activity;
    const keeps = filter && !filter(label) ? filter : () => true;
    const copies = detail.regions.find((it) => it.id === region)?.copies ?? 1;
    const isShared = detail.regions.some((it) => it.label === label && it.id !== region);
    const which = [isShared && `#${region}`, copies > 1 && `each of ${thousands(copies)}`, phase];
    const cells = [
      tag(
        "th",
        { scope: "row" },
        `${htmlTerm(label, "1", "span")} ${aside(which.filter(Boolean).join(", "))}`,
      ),
      tag("td", {}, usesCell(head, activity, isWhole)),
      tag("td", { class: "consumed" }, bagCell(consumed, keeps, isWhole)),
      tag("td", { class: "produced" }, bagCell(produced, keeps, isWhole)),
    ];
    return tag("tr", { "data-region": String(region) }, cells.join(""));
  });

  const events = detail.events.map(([kind, label, membranes]) => {
    const words = `${counted(membranes, "membrane")} labelled ${htmlTerm(label, "1", "span")} ${escaped(EVENTS[kind] ?? kind)}.`;
    return tag("span", { "data-event": kind, "data-membranes": String(membranes) }, words);
  });
  const titles = ["Region", "Rules", "Consumed", "Made"].map((title) =>
    tag("th", { scope: "col" }, title),
  );
  const body = tag("thead", {}, tag("tr", {}, titles.join(""))) + tag("tbody", {}, rows.join(""));
  const lists = activities.flatMap((it) => [it.uses, it.consumed.objects, it.produced.objects]);
  const isLong = activities.length > ROWS || lists.some((list) => list.length > LISTED);
  const button = tag(
    "button",
    { type: "button", id: "whole" },
    isWhole ? "List less" : "List more",
  );
  return (
    (events.length ? tag("p", { class: "events" }, events.join(" ")) : "") +
    tag("table", {}, body) +
    (isLong ? tag("p", { class: "remark" }, button) : "")
  );
}
