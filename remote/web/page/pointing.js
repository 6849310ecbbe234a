// A tap on a bar goes there, and a drag over bars loops them.

/** @typedef {import("./engraving.js").Engraving} Engraving */

const DRAG_PX = 30; // Less than this within one bar is a tap

/**
 * The shortest run of bars from one measure to another, as its first and last index. Where repeats
 * play it more than once, it is the time nearest to the player.
 * @param {Engraving} engraving
 * @param {number} a
 * @param {number} b
 * @param {number} present The index of a bar
 */
export function barsBetween({ bars }, a, b, present) {
  const passes = (/** @type {number} */ measure) =>
    bars.flatMap((bar, i) => (bar.measure === measure ? [i] : []));
  const ends = passes(Math.max(a, b));
  const runs = passes(Math.min(a, b)).flatMap((first) => {
    const last = ends.find((end) => end >= first);
    return last === undefined ? [] : [[first, last]];
  });
  const distance = (/** @type {number[]} */ [first, last]) =>
    Math.max(first - present, present - last, 0);
  return runs.sort((x, y) => x[1] - x[0] - (y[1] - y[0]) || distance(x) - distance(y))[0];
}

/**
 * @param {HTMLElement} element
 * @param {import("./music.js").Music} music
 * @param {() => {engraving?: Engraving, bar: number}} getPlace
 * @param {(command: string) => void} send
 */
export function watchPointer(element, music, getPlace, send) {
  /** @type {{start: PointerEvent, from: number, to: number, isDrag: boolean} | undefined} */
  let press;

  element.onpointerdown = (start) => {
    const { engraving } = getPlace();
    const from = engraving && music.measureAt(engraving, start);
    // A second finger is a pinch, or a hand laid on the screen.
    const isMeant = start.isPrimary && start.button === 0 && from !== undefined;
    press = isMeant ? { start, from, to: from, isDrag: false } : undefined;
    element.setPointerCapture(start.pointerId);
  };

  element.onpointermove = (event) => {
    const { engraving, bar } = getPlace();
    if (press && engraving) {
      press.to = music.measureAt(engraving, event) ?? press.to;
      press.isDrag ||= Math.hypot(event.x - press.start.x, event.y - press.start.y) > DRAG_PX;
      const run = barsBetween(engraving, press.from, press.to, bar);
      if (run && press.isDrag) {
        music.markBars("chosen", engraving, run[0], run[1] + 1);
      }
    }
  };

  element.onpointerup = element.onpointercancel = ({ type }) => {
    const { engraving, bar } = getPlace();
    if (press && engraving && type === "pointerup") {
      const { from, to, isDrag } = press;
      const run = barsBetween(engraving, from, isDrag ? to : from, bar);
      const [first, last] = (run ?? []).map((i) => engraving.bars[i]);
      if (run) {
        send(isDrag ? `loop q${first.quarter}-q${last.end}` : `goto q${first.quarter}`);
      }
    }
    press = undefined;
    music.mark("chosen", []);
  };
}
