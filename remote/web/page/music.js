// The two halves on the screen, and the marks on them.
import { drawPage } from "./engraving.js";
import { isSame } from "./turning.js";

/** @typedef {import("./engraving.js").Engraving} Engraving */

export class Music {
  /** @type {import("./turning.js").Spread} */
  spread = [undefined, undefined];
  /** @type {Map<string, Element[]>} */
  marked = new Map();

  /** @param {HTMLElement} element */
  constructor(element) {
    this.halves = [...element.children];
  }

  /** @param {import("./turning.js").Spread} spread */
  show(spread) {
    spread.forEach((page, i) => {
      if (!isSame(page, this.spread[i])) {
        this.halves[i].replaceChildren(page ? drawPage(page.engraving, page.page) : "");
      }
    });
    this.spread = spread;
  }

  /**
   * The elements in sight that have these IDs.
   * @param {Engraving} engraving
   * @param {string[]} ids
   */
  find(engraving, ids) {
    return this.halves
      .filter((_, i) => this.spread[i]?.engraving === engraving)
      .flatMap((half) => ids.flatMap((id) => half.querySelector(`#${id}`) ?? []));
  }

  /**
   * Moves a mark, which is a class or "aria-current". What keeps it is not touched, nor redrawn.
   * @param {string} mark
   * @param {Element[]} elements
   */
  mark(mark, elements) {
    const before = this.marked.get(mark) ?? [];
    for (const element of [...before, ...elements]) {
      const isOn = elements.includes(element);
      if (isOn === before.includes(element)) {
        continue;
      } else if (mark !== "aria-current") {
        element.classList.toggle(mark, isOn);
      } else if (isOn) {
        element.setAttribute(mark, "true");
      } else {
        element.removeAttribute(mark);
      }
    }
    this.marked.set(mark, elements);
  }

  /**
   * Marks the bars from one index up to another.
   * @param {string} mark
   * @param {Engraving} engraving
   * @param {number} first
   * @param {number} end
   */
  markBars(mark, engraving, first, end) {
    const bars = engraving.bars
      .slice(first, end)
      .filter(({ page }) => this.spread.some((shown) => shown?.page === page));
    this.mark(mark, this.find(engraving, [...new Set(bars.map((bar) => `m${bar.measure}`))]));
  }

  /**
   * The index of the measure at a point of the screen, if it is of this engraving.
   * @param {Engraving} engraving
   * @param {{clientX: number, clientY: number}} point
   */
  measureAt(engraving, { clientX, clientY }) {
    const box = document.elementsFromPoint(clientX, clientY).find((hit) => hit.matches(".box"));
    const half = this.halves.findIndex((each) => each.contains(box ?? null));
    const isOurs = this.spread[half]?.engraving === engraving;
    return isOurs ? Number(box?.parentElement?.id.slice(1)) : undefined;
  }
}
