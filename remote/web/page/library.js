// The engravings that this stand holds, for its own size and part.
import { address, read } from "./server.js";

/** @typedef {import("./engraving.js").Engraving} Engraving */

export class Library {
  /** @type {Map<number, {layout: string, request: AbortController, engraving?: Engraving}>} */
  books = new Map();

  /**
   * @param {() => void} onArrival
   * @param {(error: Error) => void} onFailure
   */
  constructor(onArrival, onFailure) {
    this.onArrival = onArrival;
    this.onFailure = onFailure;
  }

  /**
   * The best that there is of a piece. Until a new layout arrives, that is the old one.
   * @param {number} piece
   * @param {string} layout "PART,WIDTH,HEIGHT"
   */
  get(piece, layout) {
    const old = this.books.get(piece);
    if (old?.layout !== layout) {
      old?.request.abort();
      const book = { layout, request: new AbortController(), engraving: old?.engraving };
      this.books.set(piece, book);
      const { signal } = book.request;
      this.fetch(piece, book).catch((error) => signal.aborted || this.onFailure(error));
    }
    return old?.engraving;
  }

  /**
   * With nothing to show, the opening comes first.
   * @param {number} piece
   * @param {{layout: string, request: AbortController, engraving?: Engraving}} book
   */
  async fetch(piece, book) {
    do {
      const layout = `${piece},${book.layout},${book.engraving ? 0 : 1}`;
      const url = address("engraving", { layout });
      book.engraving = /** @type {Engraving} */ (await read(url, book.request.signal));
      this.onArrival();
    } while (!book.engraving.is_whole);
  }

  /** @param {number[]} pieces */
  keepOnly(pieces) {
    for (const [piece, book] of this.books) {
      if (!pieces.includes(piece)) {
        book.request.abort();
        this.books.delete(piece);
      }
    }
  }
}
