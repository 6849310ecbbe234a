// What is written into the score. Sizes are in Verovio's units, of which a staff is 720 high.
import { barAt, noteId } from "../../../../remote/engraver/engraving.js";
import { AUDIBLE_CENTS, addShape, byId, mistakes, score, signed, take, tuned } from "./take.js";
import { beatOf, tempoMark } from "./take.js";

const MARK = { ring: 210, line: 270, width: 520 };

/** @param {number} bar Its index */
export const measureOf = (bar) => document.getElementById(`m${score.bars[bar].measure}`);

/** @param {Element | null | undefined} element */
const boundsOf = (element) => /** @type {SVGGraphicsElement | null} */ (element)?.getBBox();

/** @param {{quarter: number, pitch: number, part: number}} note */
function printed(note) {
  const id = noteId(score, note);
  const element = id ? document.getElementById(id) : null;
  const head = boundsOf(element?.querySelector(".notehead"));
  const box = boundsOf(element?.closest(".measure")?.querySelector(".box"));
  return element && head && box
    ? { element, x: head.x + head.width / 2, y: head.y + head.height / 2, box }
    : null;
}

/**
 * Finds notes on the page. Of those that share a printed note, the last is kept.
 * @template {{quarter: number, pitch: number, part: number}} T
 * @param {T[]} notes
 */
function locate(notes) {
  const found = notes.flatMap((note) => {
    const place = printed(note);
    return place ? [{ note, ...place }] : [];
  });
  return [...new Map(found.map((each) => [each.element, each])).values()];
}

/** @param {DOMRect} box @param {number} y Of a note's head */
const above = (box, y) => Math.min(box.y + MARK.line / 2, y - MARK.line);
/** @param {DOMRect} box @param {number} y */
const below = (box, y) => Math.max(box.y + box.height + MARK.line / 2, y + 1.7 * MARK.line);

/** @type {(parent: Element, kind: string, x: number, y: number, text: string) => Element} */
const addLabel = (parent, kind, x, y, text) =>
  addShape(parent, "text", { class: `label ${kind}`, x, y }, text);

/**
 * Sets the cents under each line of music, clear of its beams and words. One that would touch the
 * one before goes in a second row.
 */
function describeCents() {
  let before = { x: 0, row: 0 };
  return locate(tuned).map(({ note, element, x, box }) => {
    const line = boundsOf(element.closest(".system")) ?? box;
    const y = line.y + line.height + MARK.line * 0.7;
    before = { x, row: before.row || Math.abs(x - before.x) > MARK.width ? 0 : 1 };
    const kind = Math.abs(note.off_cents) < AUDIBLE_CENTS ? "in-tune" : "cents";
    return { element, kind, x, y: y + before.row * MARK.line, text: signed(note.off_cents) };
  });
}

/** What stands above each measure: its breaks, or else its tempo the last time through. */
function describeMeasures() {
  /** @type {Map<HTMLElement | null, string[]>} */
  const breaks = new Map();
  for (const { kind, quarter, to_quarter, wait_s } of take.breaks) {
    const measure = measureOf(barAt(score, quarter));
    const to = score.bars[barAt(score, to_quarter)].number;
    const wait = Math.round(wait_s);
    const text = { stop: `stop ${wait} s`, back: `back to ${to}`, skip: `skip to ${to}` };
    breaks.set(measure, [...(breaks.get(measure) ?? []), text[kind]]);
  }
  /** @type {Map<HTMLElement | null, {kind: string, text: string}>} */
  const labels = new Map();
  for (const visit of take.visits) {
    if (visit.bpm) {
      labels.set(measureOf(visit.bar), { kind: "pace", text: tempoMark(visit.bpm, beatOf(visit)) });
    }
  }
  for (const [measure, all] of breaks) {
    const once = [...new Set(all)].map((text) => {
      const times = all.filter((each) => each === text).length;
      return times > 1 ? `${text} ×${times}` : text;
    });
    labels.set(measure, { kind: "break", text: once.join(", ") });
  }
  return [...labels].flatMap(([measure, label]) => {
    const box = boundsOf(measure?.querySelector(".box"));
    const line = boundsOf(measure?.closest(".system"));
    return measure && box && line
      ? [{ measure, ...label, x: box.x + box.width / 2, y: Math.max(line.y, 0) - MARK.line / 3 }]
      : [];
  });
}

export function markScore() {
  // All is measured before anything is added, since each change makes the browser lay out again.
  const faults = locate(mistakes);
  const cents = describeCents();
  const labels = describeMeasures();

  const played = new Set(take.visits.map(({ bar }) => measureOf(bar)));
  for (const measure of byId("score").querySelectorAll(".measure")) {
    measure.classList.toggle("unplayed", !played.has(/** @type {HTMLElement} */ (measure)));
  }
  for (const { note, element, x, y, box } of faults) {
    element.classList.add(note.verdict);
    addShape(element, "circle", { class: "ring", cx: x, cy: y, r: MARK.ring });
    if (note.semitones) {
      const text = `${note.semitones > 0 ? "↑" : "↓"}${Math.abs(note.semitones)}`;
      const isHigh = y < box.y + box.height / 2;
      addLabel(element, "", x, isHigh ? above(box, y) : below(box, y), text);
    }
  }
  for (const { element, kind, x, y, text } of cents) {
    addLabel(element, kind, x, y, text);
  }
  for (const { measure, kind, text, x, y } of labels) {
    measure.classList.toggle("broken", kind === "break");
    addLabel(measure, kind, x, y, text);
  }
  for (const key of byId("score").querySelectorAll("span")) {
    key.hidden = !byId("score").querySelector(`.engraving .${key.className}`);
  }
}
