// How the take went, in a few sentences.
import { barAt } from "../../../../remote/engraver/engraving.js";
import { AUDIBLE_CENTS, median, mistakes, score, take, tuned } from "./take.js";
import { mainBeat, tempoMark } from "./take.js";

const MAX_LISTED_BARS = 6;
const LEAST_BARS_FOR_TREND = 6;
const LEAST_TUNED_NOTES = 8;
const NOTICEABLE_TEMPO = 0.07;

/** @param {number} n @param {string} noun */
const counted = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;
/** @param {string[]} items */
const listed = (items) => new Intl.ListFormat("en-GB").format(items);
/** @param {number} quarter */
const barNumber = (quarter) => score.bars[barAt(score, quarter)].number;

/**
 * Names the bars that some things are in, or those with most of them.
 * @param {{quarter: number}[]} things
 */
function inBars(things) {
  /** @type {Map<number, number>} */
  const counts = new Map();
  for (const number of things.map(({ quarter }) => barNumber(quarter))) {
    counts.set(number, (counts.get(number) ?? 0) + 1);
  }
  const worst = [...counts].sort((a, b) => b[1] - a[1]).slice(0, MAX_LISTED_BARS);
  const numbers = worst.map(([number]) => number).sort((a, b) => a - b);
  const others = counts.size > worst.length ? [counted(counts.size - worst.length, "other")] : [];
  return `in bar${counts.size > 1 ? "s" : ""} ${listed([...numbers.map(String), ...others])}`;
}

/**
 * The medians of the first and last third.
 * @param {number[]} values
 */
function ends(values) {
  const third = Math.ceil(values.length / 3);
  return [median(values.slice(0, third)), median(values.slice(-third))];
}

function tellCourse() {
  const bars = take.visits.map(({ bar }) => bar).sort((a, b) => a - b);
  const [first, last] = [bars[0], bars[bars.length - 1]].map((bar) => score.bars[bar].number);
  const end = score.bars[score.bars.length - 1].number;
  const start = first ? `bar ${first}` : "the start";
  const played = `You played from ${start} to bar ${last}${last < end ? ` of ${end}` : ""}`;
  const verbs = { stop: "stopped", back: "went back", skip: "skipped ahead" };
  const breaks = Object.entries(verbs).flatMap(([kind, verb]) => {
    const found = take.breaks.filter((each) => each.kind === kind);
    return found.length ? [`${verb} ${inBars(found)}`] : [];
  });
  return breaks.length ? `${played}. You ${listed(breaks)}.` : `${played} without stopping.`;
}

/** @param {number} ratio Of two tempos */
function compared(ratio) {
  const percent = Math.round(100 * Math.abs(ratio - 1));
  const isSame = Math.abs(ratio - 1) < NOTICEABLE_TEMPO;
  return isSame ? "as fast as" : `${percent}% ${ratio > 1 ? "faster" : "slower"} than`;
}

function tellEarlierTempo() {
  const last = take.earlier[take.earlier.length - 1] ?? [];
  const ratios = take.visits.flatMap(({ bar, bpm }) => {
    const before = last[bar];
    return bpm && before ? bpm / before : [];
  });
  return ratios.length ? ` That is ${compared(median(ratios))} before.` : "";
}

function tellTempo() {
  const timed = take.visits.flatMap(({ bpm, written_bpm }) =>
    bpm && written_bpm ? [{ bpm, ratio: bpm / written_bpm }] : [],
  );
  if (!timed.length) {
    return "";
  }
  const ratio = median(timed.map((bar) => bar.ratio));
  const percent = `${Math.round(100 * ratio)}% of the score's`;
  const beside = Math.abs(ratio - 1) < NOTICEABLE_TEMPO ? "close to the score's" : percent;
  const tempo = tempoMark(median(timed.map((bar) => bar.bpm)), mainBeat);
  const mark = take.has_mark ? ` (${beside})` : "";
  const overall = `Your tempo was about ${tempo}${mark}.${tellEarlierTempo()}`;
  const [start, end] = ends(timed.map((bar) => bar.ratio));
  return timed.length < LEAST_BARS_FOR_TREND
    ? overall
    : `${overall} You ended ${compared(end / start)} you began.`;
}

function tellNotes() {
  const count = (/** @type {string} */ verdict) =>
    take.notes.filter((note) => note.verdict === verdict).length;
  const kinds = ["wrong", "missed"].filter(count).map((k) => counted(count(k), `${k} note`));
  const right = `${count("right")} of ${take.notes.length} notes were heard as written`;
  const unsure = count("unsure") ? `, and ${count("unsure")} could not be judged` : "";
  const faults = mistakes.length
    ? `Listen for ${listed(kinds)}, ${inBars(mistakes)}.`
    : "No wrong or missed note was found.";
  return `${right}${unsure}. ${faults}`;
}

function tellPart() {
  if (!take.alone) {
    return "";
  }
  const { part, staff, name } = take.alone;
  const staves = ["", "the top staff of "][staff] ?? `staff ${staff} of `;
  const which = `${staves}part ${part + 1}${name ? ` (${name})` : ""}`;
  return `Only ${which} was heard, so the rest is not judged.`;
}

function tellKey() {
  const way = take.semitones > 0 ? "above" : "below";
  const n = Math.abs(take.semitones);
  const distance = n % 12 ? counted(n, "semitone") : counted(n / 12, "octave");
  return n ? `You were ${distance} ${way} the score, and the notes are judged in that key.` : "";
}

function tellTuning() {
  if (tuned.length < LEAST_TUNED_NOTES) {
    return "";
  }
  const off = tuned.filter(({ off_cents }) => Math.abs(off_cents) >= AUDIBLE_CENTS);
  const share = Math.floor(100 - (100 * off.length) / tuned.length);
  const [start, end] = ends(tuned.map(({ drift_cents }) => drift_cents));
  const drift =
    Math.abs(end - start) < AUDIBLE_CENTS
      ? "You ended at the pitch at which you began."
      : `You drifted ${Math.round(Math.abs(end - start))} cents ${end > start ? "sharp" : "flat"}.`;
  return `Of the steady notes, ${share}% were in tune with those around them. ${drift}`;
}

export function summarise() {
  const all = [tellCourse(), tellPart(), tellNotes(), tellTempo(), tellKey(), tellTuning()];
  return all.filter(Boolean);
}
