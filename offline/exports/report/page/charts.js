// The charts of tempo and tuning. Both run through the bars in the order in which they were played.
import { AUDIBLE_CENTS, addShape, byId, mainBeat, score, signed, take, tuned } from "./take.js";

const CHART = { height: 170, left: 42, top: 10, bottom: 22, labelWidth: 44, maxLines: 5 };

/** @typedef {[visit: number, value: number | null | undefined]} Point A gap has no value */
/** @typedef {{kind: string, points: Point[]}} Series */

/**
 * Round numbers that span some values.
 * @param {number[]} values
 */
function gridLines(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const steps = [5, 10, 20, 25, 50, 100, 200];
  const step = steps.find((each) => (high - low) / each < CHART.maxLines - 1) ?? high - low;
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first + 1, 2);
  return Array.from({ length }, (_, i) => (first + i) * step);
}

/**
 * @param {string} id Of its section
 * @param {Series[]} series
 * @param {(value: number) => string} format
 * @param {number[]} shown Values that it spans in any case
 */
function drawChart(id, series, format, shown = []) {
  const section = byId(id);
  const values = series.flatMap(({ points }) => points.flatMap(([, value]) => value ?? []));
  section.querySelector("svg")?.remove();
  section.hidden = values.length < 2;
  for (const key of section.querySelectorAll("span")) {
    key.hidden = !series.some(({ kind }) => kind === key.className);
  }
  if (section.hidden) {
    return;
  }
  const { height, left, top, bottom } = CHART;
  const width = section.clientWidth;
  const lines = gridLines([...values, ...shown]);
  const [low, high] = [lines[0], lines[lines.length - 1]];
  const x = (/** @type {number} */ visit) => left + ((width - left) * visit) / take.visits.length;
  const scale = (height - top - bottom) / (high - low);
  const y = (/** @type {number} */ value) => top + scale * (high - value);
  const svg = addShape(section, "svg", { class: "chart", height, role: "img", "aria-label": id });
  for (const line of lines) {
    addShape(svg, "path", { class: "grid", d: `M${left} ${y(line)}H${width}` });
    addShape(svg, "text", { x: left - 6, y: y(line) + 4, "text-anchor": "end" }, format(line));
  }
  addShape(svg, "text", { x: 0, y: height - 2 }, "Bar");
  const every = Math.ceil(CHART.labelWidth / (x(1) - x(0)));
  take.visits.forEach(({ bar }, i) => {
    if (i % every === 0) {
      const place = { x: x(i + 0.5), y: height - 2, "text-anchor": "middle" };
      addShape(svg, "text", place, String(score.bars[bar].number));
    }
  });
  for (const { kind, points } of series) {
    const moves = points.map(([visit, value], i) => {
      const isJoined = kind !== "dot" && typeof points[i - 1]?.[1] === "number";
      return typeof value === "number" ? `${isJoined ? "L" : "M"}${x(visit)} ${y(value)}h0` : "";
    });
    addShape(svg, "path", { class: kind, d: moves.join("") });
  }
}

/**
 * @param {string} kind
 * @param {(visit: import("./take.js").Visit) => Point[1]} tempoOf
 * @returns {Series}
 */
function tempoSeries(kind, tempoOf) {
  const tempos = take.visits.map(tempoOf);
  return { kind, points: tempos.map((bpm, i) => [i + 0.5, bpm && bpm / mainBeat.quarters]) };
}

/** @returns {Series[]} */
function tuningSeries() {
  let i = 0;
  const places = tuned.map(({ seconds }) => {
    while (take.visits[i + 1]?.from_s <= seconds) {
      i += 1;
    }
    const { from_s, to_s } = take.visits[i];
    return i + (seconds - from_s) / (to_s - from_s || 1);
  });
  return [
    { kind: "dot", points: tuned.map(({ cents }, note) => [places[note], cents]) },
    { kind: "own", points: tuned.map(({ drift_cents }, note) => [places[note], drift_cents]) },
  ];
}

export function drawCharts() {
  const tempos = [
    ...take.earlier.map((bars) => tempoSeries("earlier", ({ bar }) => bars[bar])),
    ...(take.has_mark ? [tempoSeries("mark", ({ written_bpm }) => written_bpm)] : []),
    tempoSeries("own", ({ bpm }) => bpm),
  ];
  byId("unit").textContent = `${mainBeat.name} a minute, bar by bar`;
  drawChart("tempo", tempos, String);
  drawChart("tuning", tuningSeries(), signed, [-AUDIBLE_CENTS, AUDIBLE_CENTS]);
}
