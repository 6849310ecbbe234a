// What the program found in a take. report.c joins the page's modules into one, so their imports
// keep to one line each, and their names must all differ.

/**
 * @typedef {object} Note One each time that it was due
 * @property {number} quarter
 * @property {number} pitch
 * @property {number} part
 * @property {number} seconds
 * @property {"right" | "wrong" | "missed" | "unsure"} verdict
 * @property {number} [semitones] Of a wrong note, above the right one
 * @property {number} [cents]
 * @property {number} [drift_cents] The median of the notes around it
 */

/**
 * @typedef {object} Visit One time through a bar
 * @property {number} bar Its index
 * @property {number} beat_quarters The length of its beat
 * @property {number} from_s
 * @property {number} to_s
 * @property {number} [bpm] Quarters a minute, without its stops and fermatas
 * @property {number} [written_bpm]
 */

/**
 * @typedef {object} Break
 * @property {"stop" | "back" | "skip"} kind
 * @property {number} seconds
 * @property {number} wait_s
 * @property {number} quarter Of the last note before it
 * @property {number} to_quarter Of the first after it
 */

/**
 * @typedef {object} Take
 * @property {string} [title]
 * @property {string} [score] The file's name
 * @property {string} [recording] The file's name
 * @property {boolean} has_mark Whether the score gives a tempo
 * @property {number} semitones By which it was played above the score
 * @property {{part: number, staff: number, name?: string}} [alone] All that was heard of the score;
 *   its staff counts from 1, and 0 is all
 * @property {Note[]} notes
 * @property {Visit[]} visits
 * @property {Break[]} breaks
 * @property {(number | null)[][]} earlier For each earlier take, the tempo of each bar
 */

/** @typedef {import("../../../../remote/engraver/engraving.js").Engraving} Score */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {Take} */
export const take = JSON.parse(byId("take").textContent ?? "");
/**
 * The score in long lines and in short ones. Their bars and notes are the same.
 * @type {Score[]}
 */
export const [score, narrowScore] = JSON.parse(byId("engravings").textContent ?? "");

export const AUDIBLE_CENTS = 20;

export const mistakes = take.notes.filter(({ verdict }) => ["wrong", "missed"].includes(verdict));

/** The notes whose tuning is known, with how far each lies from those around it. */
export const tuned = take.notes.flatMap(({ cents, drift_cents, ...note }) =>
  cents === undefined || drift_cents === undefined
    ? []
    : [{ ...note, cents, drift_cents, off_cents: cents - drift_cents }],
);

/** @param {number[]} values */
export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  const middle = (values.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

/** Few fonts have a minim, so that is the engraver's. */
const BEATS = [
  { quarters: 1, sign: "♩", name: "crotchets (quarter notes)" },
  { quarters: 2, sign: "\uECA3", name: "minims (half notes)" },
  { quarters: 1.5, sign: "♩.", name: "dotted crotchets (quarter notes)" },
  { quarters: 0.75, sign: "♪.", name: "dotted quavers (eighth notes)" },
  { quarters: 0.5, sign: "♪", name: "quavers (eighth notes)" },
];

/** @param {Visit} visit */
export const beatOf = (visit) => BEATS.find((b) => b.quarters === visit.beat_quarters) ?? BEATS[0];

/** @param {typeof BEATS[0]} beat */
const visitsIn = (beat) => take.visits.filter((visit) => beatOf(visit) === beat).length;

/** That of most of the bars that were played. */
export const mainBeat = BEATS.reduce((a, b) => (visitsIn(b) > visitsIn(a) ? b : a));

/**
 * @param {number} bpm Quarters a minute
 * @param {typeof BEATS[0]} beat
 */
export const tempoMark = (bpm, beat) => `${beat.sign} = ${Math.round(bpm / beat.quarters)}`;

/** @param {number} value */
export function signed(value) {
  return `${value > 0 ? "+" : value < 0 ? "−" : "±"}${Math.abs(value)}`;
}

/**
 * Adds an SVG element.
 * @param {Element} parent
 * @param {string} name
 * @param {Record<string, string | number>} attributes
 */
export function addShape(parent, name, attributes, text = "") {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [attribute, value] of Object.entries(attributes)) {
    shape.setAttribute(attribute, String(value));
  }
  shape.textContent = text;
  return parent.appendChild(shape);
}
