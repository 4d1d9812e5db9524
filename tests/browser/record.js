// Rebuilds the configurations of a record as docs/trace.md says, with no code of the product's.

/**
 * @typedef {{name: string, score: number}} Valued
 * @typedef {{objects: Record<string, string | number>, values?: Valued[]}} Contents
 * @typedef {Contents & {id: number | null, parent: number | null, label: string, charge: string}} Membrane
 * @typedef {{region: number | null, rule: number, indices: number[], times: number | string}} Use
 * @typedef {{region: number | null, consumed: Contents, produced: Contents}} Change
 * @typedef {{event: string, by: string, region: number, heir: number | null, charge: string, membrane: Membrane}} Event
 * @typedef {{uses: Use[], changes: Change[], restructured?: Event[]}} Phase
 */

/**
 * The copies of each object, with those that carry values counted by name.
 * @param {Contents} contents
 */
export function tally({ objects, values = [] }) {
  const counts = Object.fromEntries(
    Object.entries(objects).map(([object, n]) => [object, String(n)]),
  );
  for (const { name } of values) counts[name] = String(Number(counts[name] ?? 0) + 1);
  return counts;
}

/**
 * @param {Contents} held
 * @param {Contents} change
 * @param {bigint} sign
 */
function add(held, change, sign) {
  for (const [object, count] of Object.entries(change.objects)) {
    held.objects[object] = String(BigInt(held.objects[object] ?? 0) + sign * BigInt(count));
    if (held.objects[object] === "0") delete held.objects[object];
  }
  held.values ??= [];
  for (const object of change.values ?? []) {
    const at = held.values.findIndex((it) => it.name === object.name && it.score === object.score);
    if (sign > 0n) held.values.push(object);
    else held.values.splice(at, 1);
  }
}

/**
 * Each configuration in turn, with the step that led to it.
 * @param {string} text
 */
export function* replay(text) {
  const exact = text.replace(/(?<=[^\\]":)\d{16,}(?=[,}])/g, '"$&"');
  const [header, ...steps] = exact
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { environment, membranes } = header.configuration;
  /** @type {Membrane[]} */
  const start = [
    { id: null, parent: null, label: "env", charge: "0", ...environment },
    ...membranes,
  ];
  const regions = new Map(start.map((region) => [region.id, region]));
  const get = (/** @type {number | null} */ id) => /** @type {Membrane} */ (regions.get(id));
  /** @type {{place: {line: number}}[]} */
  const rules = header.rules;

  for (const step of [{ step: header.steps, phases: [] }, ...steps.slice(0, -1)]) {
    /** @type {Phase[]} */
    const phases = step.phases;
    const dissolved = [];
    for (const { changes, restructured = [] } of phases) {
      for (const { region, consumed, produced } of changes) {
        add(get(region), consumed, -1n);
        add(get(region), produced, 1n);
      }
      for (const { event, region, heir, charge, membrane } of restructured) {
        if (event === "charged") get(region).charge = charge;
        if (event === "made") regions.set(membrane.id, structuredClone(membrane));
        if (event !== "dissolved") continue;
        dissolved.push(get(region).label);
        add(get(heir), get(region), 1n);
        regions.delete(region);
        for (const child of regions.values()) if (child.parent === region) child.parent = heir;
      }
    }
    yield { number: Number(step.step), regions: [...regions.values()], phases, dissolved, rules };
  }
}
