// The data that `src/frame.rs` and `src/page.rs` write. Counts and step numbers are strings,
// because a number is exact only up to 2^53.

/**
 * @typedef {number | null} Id A membrane's id; null for the environment.
 * @typedef {[object: string, count: string]} Entry
 * @typedef {{name: string, arity: number, kinds: number, copies: string}} Rest
 * @typedef {{name: string, count: number, best: number | null, value?: string}} Carried
 * @typedef {{objects: Entry[], rest?: Rest[], values?: Carried[]}} Bag
 */

/**
 * @typedef {object} Region
 * @property {Id} id
 * @property {Id} parent
 * @property {string} label
 * @property {string} charge
 * @property {number} copies The equal siblings that it stands for.
 * @property {number} omitted The membranes inside it that the page does not hold.
 * @property {Bag} holds
 * @property {string} [made] How it came about, if it did in this step.
 * @property {string[]} [dissolved] The labels of those that dissolved into it.
 */

/**
 * @typedef {object} Activity What one region did in one phase.
 * @property {Id} region
 * @property {string} label
 * @property {string | null} phase
 * @property {[rule: number, indices: string, times: string][]} uses
 * @property {number} more
 * @property {Bag} consumed
 * @property {Bag} produced
 */

/** @typedef {{from: Id, to: Id, objects: Entry[], more: number}} Crossing */

/**
 * @typedef {object} Detail A configuration, and the step that led to it.
 * @property {Region[]} regions The environment comes first.
 * @property {Activity[]} activities
 * @property {[rule: number, times: string][]} rules
 * @property {[kind: string, label: string, membranes: number][]} events
 * @property {Crossing[]} crossings
 * @property {number} more
 */

/**
 * @typedef {object} Outline
 * @property {string} step
 * @property {number} membranes
 * @property {Bag} totals
 * @property {[id: Id, label: string, best: number][]} scores
 */

/**
 * @typedef {object} Rule
 * @property {string | null} name
 * @property {string} text
 * @property {string} variables
 * @property {[source: number, first: number, last: number] | null} place
 */

/**
 * @typedef {object} Head
 * @property {string} title
 * @property {string | null} seed
 * @property {"halted" | "steps" | "interrupted" | "limit" | "error" | null} stop
 * @property {string | null} steps
 * @property {string | null} error
 * @property {[Id, Id][]} channels
 * @property {{name: string, text: string, omitted: number}[]} sources
 * @property {Record<number, Rule | undefined>} rules
 */

/**
 * @typedef {object} View How the reader wants a frame drawn.
 * @property {number} width
 * @property {boolean} showsStep Whether to mark what the step did.
 * @property {Set<Id>} open The regions that are unfolded.
 * @property {((symbol: string) => boolean) | null} sought
 * @property {boolean} hidesRest Whether to draw only what is sought.
 */

/**
 * @typedef {object} Box Something that is measured, and can be drawn with its top left anywhere.
 * @property {number} width
 * @property {number} height
 * @property {(x: number, y: number) => string} draw
 */

export {};
