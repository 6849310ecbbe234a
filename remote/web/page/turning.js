// Which two pages are in sight. Each fills half of the screen, and the one that is being played
// from never moves: the other is turned.

/** @typedef {import("./engraving.js").Engraving} Engraving */
/** @typedef {{engraving: Engraving, page: number}} Page */
/** @typedef {(Page | undefined)[]} Spread The two halves */

/**
 * @param {Page | undefined} a
 * @param {Page | undefined} b
 */
export function isSame(a, b) {
  return a?.engraving === b?.engraving && a?.page === b?.page;
}

/**
 * @param {Engraving | undefined} engraving
 * @param {number} page
 */
function pageOf(engraving, page) {
  return engraving?.pages[page] ? { engraving, page } : undefined;
}

/**
 * The spread for a player in a bar. Beside their page lies the next that they will need, in the
 * order of playing. In a page's first bar the last one stays if it can, as the eye is just leaving.
 * @param {Spread} spread
 * @param {Engraving} engraving
 * @param {number} bar
 * @param {{nextPiece?: Engraving, loop?: number[], isPlaying: boolean}} plan A loop is its first
 *   and last bar
 * @returns {Spread}
 */
export function turnTo(spread, engraving, bar, { nextPiece, loop, isPlaying }) {
  const { bars } = engraving;
  const present = { engraving, page: bars[bar].page };
  let last = bar;
  while (last !== loop?.[1] && bars[last + 1]?.page === present.page) {
    last += 1;
  }
  const exit = last === loop?.[1] ? loop[0] : last + 1;
  const after = exit < bars.length ? pageOf(engraving, bars[exit].page) : pageOf(nextPiece, 0);
  const next = isSame(after, present) ? pageOf(engraving, present.page + 1) : after;
  const half = spread.findIndex((page) => isSame(page, present));
  if (half < 0) {
    const before = pageOf(engraving, present.page - 1);
    return next || !before ? [present, next] : [before, present];
  }
  const mayWait = isPlaying && bars[bar - 1]?.page !== present.page && last > bar;
  const other = mayWait ? (spread[1 - half] ?? next) : (next ?? spread[1 - half]);
  return half ? [other, present] : [present, other];
}

/**
 * The spread after a turn by hand, in the order of print.
 * @param {Spread} spread
 * @param {Engraving} engraving
 * @param {1 | -1} step
 * @returns {Spread}
 */
export function turnBy(spread, engraving, step) {
  const pages = spread.flatMap((page) => (page?.engraving === engraving ? [page.page] : []));
  const kept = step > 0 ? Math.max(...pages) : Math.min(...pages);
  const turned = pageOf(engraving, kept + step);
  const isKept = (/** @type {Page | undefined} */ page) => isSame(page, { engraving, page: kept });
  return turned ? spread.map((page) => (isKept(page) ? page : turned)) : spread;
}
