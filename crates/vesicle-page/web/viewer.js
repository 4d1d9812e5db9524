// Ties the page's controls to its panes.

import { account, concerns } from "./account.js";
import { Chart, countSeries, liveliest, scoreSeries } from "./chart.js";
import { figure, picture } from "./figure.js";
import { counted, thousands } from "./notation.js";
import { matcher, phrase, Run, words } from "./run.js";
import { Source } from "./source.js";

/** @import {Detail, View} from "./types.js" */

/** A small picture is enlarged this much at most, and a large graph shrunk this much. */
const [LARGEST, SMALLEST] = [1.6, 0.44];
/** The height of what stands above and below the picture. */
const BARS = 90;

const element = (/** @type {string} */ id) =>
  /** @type {HTMLElement} */ (document.getElementById(id));
const input = (/** @type {string} */ id) => /** @type {HTMLInputElement} */ (element(id));

const run = new Run(element("run").textContent ?? "");
const source = new Source(element("source"), run.head);
const [countChart, scoreChart] = ["counts", "scores"].map((id) => new Chart(element(id), run, go));
/** @type {View} */
const view = { width: 0, showsStep: true, open: new Set(), sought: null, hidesRest: false };
const state = { frame: 0, listsAll: false, timer: 0 };

/**
 * What the picture lacks, and why.
 * @param {Detail} detail
 */
function omissions({ regions, more }) {
  const sentences = [];
  const [gap, { membranes }] = [run.gap(state.frame), run.outlines[state.frame]];
  if (gap > 0n) sentences.push(`Left out: the ${counted(gap, "step")} before this one.`);
  const kinds = regions.flatMap((it) => it.holds.rest ?? []).reduce((sum, it) => sum + it.kinds, 0);
  if (regions.some((region) => region.omitted > 0)) {
    sentences.push(
      `Of ${counted(membranes, "membrane")}, the page holds ${regions.length - 1} and their equals.`,
    );
  }
  if (kinds > 0)
    sentences.push(`Left out of the regions here: ${counted(kinds, "kind")} of object.`);
  if (more > 0)
    sentences.push(`Left out of this step: ${thousands(more)} rules, events or crossings.`);
  if (element("picture").querySelector("[aria-expanded=false]"))
    sentences.push("Click a region, or its “more”, to unfold it.");
  if (view.sought && !element("picture").querySelector(".found"))
    sentences.push("Nothing drawn here matches.");
  return sentences.join(" ");
}

/** @param {Detail} detail */
function drawPicture(detail) {
  const pane = element("picture");
  const isNarrow = matchMedia("(max-width: 860px)").matches;
  // The same room whether or not there is a scroll bar.
  const room = pane.offsetWidth - (isNarrow ? 10 : 38);
  // Measured first, so that the browser lays the picture out only once.
  const tall = (pane.parentElement?.offsetHeight ?? 0) - BARS;
  view.width = room;
  pane.innerHTML = picture(run.head, detail, view);
  element("omissions").textContent = omissions(detail);
  const svg = /** @type {SVGSVGElement} */ (pane.firstElementChild);
  const { width, height } = svg.viewBox.baseVal;
  const least = svg.classList.contains("graph") ? SMALLEST : 1;
  const fitting = Math.min(room / width, isNarrow ? 1 : tall / height);
  const scale = Math.max(least, Math.min(LARGEST, fitting));
  svg.setAttribute("width", String(width * scale));
  svg.setAttribute("height", String(height * scale));
}

function show() {
  const detail = run.detail(state.frame);
  const [{ step }, end] = [run.outlines[state.frame], run.outlines[run.last].step];
  drawPicture(detail);
  element("account").innerHTML = account(run.head, detail, view, state.listsAll);
  const position = `Step ${thousands(step)} of ${thousands(end)}`;
  element("position").textContent = position;
  input("slider").value = String(state.frame);
  input("slider").setAttribute("aria-valuetext", position);
  element("heading").textContent = detail.rules.length
    ? `What step ${thousands(step)} did`
    : "The start";
  source.light(detail.rules);
  for (const chart of [countChart, scoreChart]) chart.point(state.frame);
}

function drawCharts() {
  const scores = scoreSeries(run);
  element("scoring").hidden = scores.length === 0;
  if (scores.length) scoreChart.draw(scores, "scores");
  const chosen = [...new Set(words(input("plotted").value))];
  countChart.draw(countSeries(run, chosen), input("logarithmic").checked ? "logarithms" : "counts");
  show();
}

/** @param {number} frame */
function go(frame) {
  state.frame = Math.max(0, Math.min(frame, run.last));
  if (state.frame === run.last) pause();
  show();
}

function pause() {
  clearInterval(state.timer);
  state.timer = 0;
  element("play").textContent = "Play";
}

/** A short run plays at the pace of reading, and a long one in about a minute. */
function play() {
  if (state.timer) return pause();
  const interval = Math.max(40, Math.min(900, 60_000 / run.outlines.length));
  state.timer = window.setInterval(() => go(state.frame + 1), interval);
  element("play").textContent = "Pause";
  go(state.frame === run.last ? 0 : state.frame + 1);
}

function search() {
  const tests = words(input("search").value).map(matcher);
  view.sought = tests.length ? (spelling) => tests.some((test) => test(spelling)) : null;
  view.hidesRest = input("filter").checked;
  show();
}

/** Goes to the next step in which something sought takes part, round the end if need be. */
function seek() {
  const { sought } = view;
  const frames = run.outlines.map((_, i) => (state.frame + 1 + i) % run.outlines.length);
  const found = frames.find(
    (it) => sought && run.detail(it).activities.some((each) => concerns(each, sought)),
  );
  go(found ?? state.frame);
}

/**
 * An object goes on or off the chart; a region folds or unfolds.
 * @param {Element} target
 */
function pick(target) {
  const object = target.closest("[data-object]")?.getAttribute("data-object");
  const region = target.closest("[aria-expanded]")?.getAttribute("data-region");
  if (object) {
    const chosen = new Set(words(input("plotted").value));
    if (!chosen.delete(object)) chosen.add(object);
    input("plotted").value = phrase([...chosen]);
    drawCharts();
  } else if (region) {
    if (!view.open.delete(JSON.parse(region))) view.open.add(JSON.parse(region));
    show();
    const redrawn = element("picture").querySelector(`[data-region="${region}"][tabindex]`);
    if (redrawn instanceof SVGElement) redrawn.focus({ preventScroll: true });
  }
}

function save() {
  const svg = figure(run.head, run.detail(state.frame), view);
  const link = document.createElement("a");
  link.href = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  link.download = `step-${run.outlines[state.frame].step}.svg`;
  link.click();
}

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** @param {KeyboardEvent} event */
function press(event) {
  const { key, shiftKey } = event;
  const target = /** @type {Element} */ (event.target);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const stride = shiftKey ? 10 : 1;
  /** @type {Record<string, (() => void) | undefined>} */
  const actions = target.matches("[type=search]")
    ? { Enter: target.id === "search" ? seek : undefined }
    : {
        ArrowLeft: () => go(state.frame - stride),
        ArrowRight: () => go(state.frame + stride),
        Home: () => go(0),
        End: () => go(run.last),
        " ": target.matches("button, [type=checkbox]") ? undefined : play,
        Enter: target.matches("[aria-expanded]") ? () => pick(target) : undefined,
        "/": () => input("search").select(),
      };
  if (actions[key]) event.preventDefault();
  actions[key]?.();
}

element("back").onclick = () => go(state.frame - 1);
element("next").onclick = () => go(state.frame + 1);
element("slider").oninput = () => go(input("slider").valueAsNumber);
element("play").onclick = play;
element("save").onclick = save;
element("theme").onclick = switchTheme;
element("picture").onclick = (event) => pick(/** @type {Element} */ (event.target));
element("account").onclick = ({ target }) => {
  if (target !== element("whole")) return;
  state.listsAll = !state.listsAll;
  show();
  element("whole").focus({ preventScroll: true });
};
for (const id of ["search", "filter"]) element(id).oninput = search;
for (const id of ["plotted", "logarithmic"]) element(id).oninput = drawCharts;
document.onkeydown = press;
window.onresize = drawCharts;

document.title = run.head.title;
element("title").textContent = run.head.title;
element("ending").textContent = run.ending();
element("position").style.minWidth = `${8 + 2 * thousands(run.outlines[run.last].step).length}ch`;
input("slider").max = String(run.last);
input("plotted").value = phrase(liveliest(run));
drawCharts();
