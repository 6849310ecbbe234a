// Reads an engraving, and draws its pages. It imports nothing, so it can be pasted into a page.

/**
 * @typedef {object} Bar A bar as it is played: a repeated measure is two bars.
 * @property {number} quarter Where it starts
 * @property {number} end
 * @property {number} number As printed
 * @property {number} measure The index of the printed measure
 * @property {number} offset How many quarters into that measure it starts
 * @property {number} page The index of its page, or -1 if that lies beyond an opening
 */

/**
 * @typedef {[id: string, start: number, end: number, pitch: number, part: number]} PrintedNote
 * Its times are quarters from the start of its measure, and its pitch is the one that sounds.
 */

/**
 * @typedef {object} Engraving
 * @property {boolean} is_whole False for the opening of a longer score
 * @property {string[]} pages SVG
 * @property {Bar[]} bars One for each of the score's
 * @property {PrintedNote[][]} notes Those of each measure
 * @property {string} font WOFF2 in Base64, for the musical signs in text
 */

const SVG = "http://www.w3.org/2000/svg";
const SHAPES = "svg, g, defs, use, path, rect, ellipse, polygon, polyline, text, tspan";
const BAR_MARGIN = 330; // Above and below the staves, in Verovio's units: a staff is 720 high
const ROUNDING_QUARTERS = 0.002;

/**
 * The index of the bar that holds a position.
 * @param {Engraving} engraving
 * @param {number} quarter
 */
export function barAt({ bars }, quarter) {
  let [low, high] = [0, bars.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    const isReached = bars[middle].quarter <= quarter + ROUNDING_QUARTERS;
    [low, high] = isReached ? [middle, high] : [low, middle - 1];
  }
  return low;
}

/**
 * The printed notes that sound at a position. Grace notes take no time, and are left out.
 * @param {Engraving} engraving
 * @param {number} quarter
 */
export function notesAt(engraving, quarter) {
  const bar = engraving.bars[barAt(engraving, quarter)];
  const time = quarter - bar.quarter + bar.offset + ROUNDING_QUARTERS;
  return (engraving.notes[bar.measure] ?? []).filter(([, from, to]) => from <= time && time < to);
}

/**
 * The ID of the printed note for one of the score's, if there is one.
 * @param {Engraving} engraving
 * @param {{quarter: number, pitch: number, part: number}} note
 */
export function noteId(engraving, note) {
  return notesAt(engraving, note.quarter)
    .filter(([, , , pitch, part]) => pitch === note.pitch && part === note.part)
    .sort((a, b) => b[1] - a[1])[0]?.[0];
}

/**
 * Removes all that is not a shape or text, so that nothing in a score can ever run or be fetched.
 * @param {Element} svg
 */
function keepShapes(svg) {
  for (const element of [svg, ...svg.querySelectorAll("*")]) {
    if (element.namespaceURI !== SVG || !element.matches(SHAPES)) {
      element.remove();
    }
    for (const { name, value } of [...element.attributes]) {
      if (/^on|^style$|^color$/i.test(name) || (/href$/.test(name) && !value.startsWith("#"))) {
        element.removeAttribute(name);
      }
    }
  }
}

/**
 * Puts a <rect class="box"> behind a measure's staves, to tint and to tap.
 * @param {Element} measure
 */
function addBox(measure) {
  const ends = [...measure.querySelectorAll(":scope > .staff > path")].flatMap((line) =>
    (line.getAttribute("d")?.match(/-?\d+/g) ?? []).map(Number),
  );
  const [xs, ys] = [0, 1].map((axis) => ends.filter((_, i) => i % 2 === axis));
  if (ends.length) {
    const [x, y] = [Math.min(...xs), Math.min(...ys) - BAR_MARGIN];
    const [width, height] = [Math.max(...xs) - x, Math.max(...ys) + BAR_MARGIN - y];
    const box = document.createElementNS(SVG, "rect");
    for (const [name, value] of Object.entries({ class: "box", x, y, width, height, rx: 90 })) {
      box.setAttribute(name, String(value));
    }
    measure.prepend(box);
  }
}

let hasFont = false;

/**
 * A page, to be put into the document. Measure i is `g#m{i}.measure`, with its printed number in
 * `data-bar`, and a note is the `g.note` of its ID.
 * @param {Engraving} engraving
 * @param {number} page
 */
export function drawPage(engraving, page) {
  if (!hasFont) {
    hasFont = true;
    const bytes = Uint8Array.from(atob(engraving.font), (letter) => letter.charCodeAt(0));
    /** @type {FontFaceSet & Set<FontFace>} */ (document.fonts).add(new FontFace("Leipzig", bytes));
  }
  const svg = new DOMParser().parseFromString(engraving.pages[page], "image/svg+xml")
    .documentElement;
  keepShapes(svg);
  svg.classList.add("engraving");
  svg.querySelectorAll(".measure").forEach(addBox);
  for (const bar of engraving.bars.filter((each) => each.page === page)) {
    svg.querySelector(`#m${bar.measure}`)?.setAttribute("data-bar", String(bar.number));
  }
  return svg;
}
