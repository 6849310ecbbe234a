// At a repeat that may be left out there are two next bars. If the other one is on neither page,
// it is laid over music that has been played.
import { barAt, drawPage } from "./engraving.js";

/** @typedef {import("./engraving.js").Engraving} Engraving */

const WARNING_BARS = 2; // The last before a repeat sign may be a single beat
const MARGIN_PX = 8;
const LABEL_PX = 40; // With the frame

/**
 * The repeat that comes soon on this page, as the bar that it leads to and the bar past it.
 * @param {Engraving} engraving
 * @param {[from: number, to: number][]} shortcuts
 * @param {number} bar
 */
function forkAhead(engraving, shortcuts, bar) {
  const { bars } = engraving;
  return shortcuts
    .filter(([, to]) => to <= bars[bars.length - 1].quarter)
    .map((ways) => ways.map((quarter) => barAt(engraving, quarter)))
    .filter(([from, to]) => from > bar && from <= bar + WARNING_BARS && bars[to].page >= 0)
    .find(([from]) => bars[from - 1].page === bars[bar].page);
}

/**
 * Shows only a bar of a page that is in the document, or also the rest of its line.
 * @param {Element} measure
 * @param {boolean} isToEnd
 */
function crop(measure, isToEnd) {
  const svg = /** @type {SVGSVGElement} */ (measure.closest(".engraving"));
  const line = (measure.closest(".system") ?? measure).getBoundingClientRect();
  const bar = measure.getBoundingClientRect();
  const toPage = svg.getScreenCTM()?.inverse();
  const from = new DOMPoint(bar.left, line.top).matrixTransform(toPage);
  const to = new DOMPoint(isToEnd ? line.right : bar.right, line.bottom).matrixTransform(toPage);
  const { width, height } = svg.viewBox.baseVal;
  svg.querySelector("svg")?.setAttribute("width", `${width}`); // Or it would shrink to the crop
  svg.querySelector("svg")?.setAttribute("height", `${height}`);
  svg.setAttribute("preserveAspectRatio", "xMinYMin");
  svg.setAttribute("viewBox", `${from.x} ${from.y} ${to.x - from.x} ${to.y - from.y}`);
}

export class Fork {
  /** @type {{first: number, last: number, beside: Element} | undefined} Its bars, by index */
  shown;

  /**
   * @param {HTMLElement} element
   * @param {import("./music.js").Music} music
   */
  constructor(element, music) {
    this.element = element;
    this.music = music;
  }

  /**
   * It stays into the repeat, while the follower finds out which way they went.
   * @param {Engraving} engraving
   * @param {[from: number, to: number][]} shortcuts
   * @param {number} bar
   */
  update(engraving, shortcuts, bar) {
    const { shown, music } = this;
    if (shown?.beside.isConnected && bar >= shown.first && bar <= shown.last) {
      return;
    }
    const [from, to] = forkAhead(engraving, shortcuts, bar) ?? [];
    const other = engraving.bars[to];
    const isHidden = other && !music.find(engraving, [`m${other.measure}`]).length;
    const [beside] = isHidden ? music.find(engraving, [`m${engraving.bars[bar].measure}`]) : [];
    const fits = beside && this.lay(engraving, other, beside);
    this.shown = fits ? { first: bar, last: from, beside } : undefined;
    if (shown && !this.shown) {
      this.element.hidden = true;
      this.element.replaceChildren();
    }
  }

  /**
   * It goes above the present bar's line, or else to the left of the bar. Says whether it fits.
   * @param {Engraving} engraving
   * @param {import("./engraving.js").Bar} other
   * @param {Element} present
   */
  lay(engraving, other, present) {
    const box = (/** @type {string} */ selector) =>
      (present.closest(selector) ?? present).getBoundingClientRect();
    const [half, line, bar] = [".half", ".system", ".measure"].map(box);
    const isAbove = line.top - half.top > line.height / 2;
    const width = isAbove ? half.width : bar.left - half.left;
    const height = Math.min(isAbove ? line.top - half.top : half.height, line.height + LABEL_PX);
    if (width < half.width / 5) {
      return false;
    }
    const page = drawPage(engraving, other.page);
    this.element.style.cssText = `left: ${half.left + MARGIN_PX / 2}px; top: ${half.top + 2}px;
      width: ${width - MARGIN_PX}px; height: ${height - MARGIN_PX}px`;
    this.element.hidden = false;
    this.element.replaceChildren(page);
    crop(page.querySelector(`#m${other.measure}`) ?? page, isAbove);
    return true;
  }
}
