// The music stand: keeps the pages and the marks on them with the player.
import { connectControls } from "./controls.js";
import {
  byId,
  notify,
  partNames,
  showFollowed,
  showPiece,
  showState,
  showStatus,
  write,
} from "./display.js";
import { barAt, notesAt } from "./engraving.js";
import { Fork } from "./fork.js";
import { Library } from "./library.js";
import { Music } from "./music.js";
import { watchPointer } from "./pointing.js";
import { pageSize, prefer, preferences, recallPreferences, stayAwake } from "./screen.js";
import { Refusal, address, command, listen, read } from "./server.js";
import { turnBy, turnTo } from "./turning.js";

/** @typedef {import("./server.js").Status} Status */
/** @typedef {import("./server.js").Piece} Piece */

const REFLOW_MS = 150; // After the last change of size
const INSIDE_QUARTERS = 0.01;

/** @param {Error} error */
function explain(error) {
  notify(error instanceof Refusal ? error.message : "Collaparte cannot be reached.");
}

class Stand {
  music = new Music(byId("music"));
  fork = new Fork(byId("fork"), this.music);
  library = new Library(() => this.draw(), explain);
  size = pageSize(this.music.halves[0]);
  reflowTimer = 0;
  /** @type {import("./engraving.js").Engraving | undefined} */
  engraving;
  piece = -1;
  followed = ""; // What its control was last filled from
  quarter = 0;
  bar = 0;
  isTurnedByHand = false; // Until the player comes to another bar

  /**
   * @param {Piece[]} pieces
   * @param {Status} status
   */
  constructor(pieces, status) {
    this.pieces = pieces;
    this.status = status;
    connectControls(this);
    const getPlace = () => ({ ...this, bar: this.status.state === "finished" ? 0 : this.bar });
    watchPointer(byId("music"), this.music, getPlace, (text) => this.send(text));
    new ResizeObserver(() => this.reflow()).observe(byId("music"));
  }

  /**
   * The index of the part that this stand shows, or -1 for the whole score.
   * @param {number} piece
   */
  partOf(piece) {
    return partNames(this.pieces[piece]).indexOf(preferences.part);
  }

  /** @param {number} part */
  showPart(part) {
    prefer({ part: partNames(this.pieces[this.piece])[part] ?? "" });
    this.draw();
  }

  /** @param {string} part */
  follow(part) {
    this.followed = ""; // The control shows what is so, also after a refusal
    this.send(`follow ${part}`);
  }

  /** @param {string} text */
  send(text) {
    command(text).catch(explain);
  }

  /** @param {1 | -1} step */
  turn(step) {
    if (this.engraving) {
      this.isTurnedByHand = true;
      this.music.show(turnBy(this.music.spread, this.engraving, step));
      this.draw();
    }
  }

  reflow() {
    clearTimeout(this.reflowTimer);
    this.reflowTimer = setTimeout(() => {
      // A keyboard on the screen takes its room only for a moment.
      this.size = document.activeElement?.id === "bar" ? this.size : pageSize(this.music.halves[0]);
      this.draw();
    }, REFLOW_MS);
  }

  /** @param {number} piece */
  open(piece) {
    this.piece = piece;
    this.library.keepOnly([piece, piece + 1]);
    showPiece(this.pieces, piece, this.partOf(piece));
  }

  /** @param {number} piece */
  load(piece) {
    this.send(`load ${this.pieces[piece].name ?? piece + 1}`);
  }

  /** @param {Status} status */
  update(status) {
    if (status.n_reports > this.status.n_reports) {
      notify("The report on that run is ready.");
    }
    this.status = status;
    showStatus(status);
    if (status.state !== "searching" || this.piece < 0) {
      this.quarter = status.is_leading || status.count ? (status.clock ?? 0) : status.quarter;
      if (status.piece_index !== this.piece) {
        this.open(status.piece_index);
      }
    }
    const followed = JSON.stringify([status.piece_index, status.follow]);
    if (followed !== this.followed) {
      this.followed = followed;
      showFollowed(this.pieces[status.piece_index], status.follow);
    }
    this.draw();
  }

  /** @param {number} piece */
  engravingOf(piece) {
    return this.pieces[piece] && this.library.get(piece, `${this.partOf(piece)},${this.size}`);
  }

  draw() {
    const { music, status } = this;
    const engraving = this.engravingOf(this.piece);
    const bar = engraving ? barAt(engraving, this.quarter) : 0;
    this.isTurnedByHand &&= engraving === this.engraving && bar === this.bar;
    this.engraving = engraving;
    this.bar = bar;
    const isDrawn = engraving && engraving.bars[bar].page >= 0;
    byId("music").classList.toggle("busy", !isDrawn);
    if (!engraving) {
      music.show([undefined, undefined]);
      return;
    }

    const isPlaying = status.is_leading || !["waiting", "finished"].includes(status.state);
    const nextPiece = engraving.is_whole ? this.engravingOf(this.piece + 1) : undefined;
    const loop = status.loop?.map((edge, i) => barAt(engraving, edge - i * INSIDE_QUARTERS));
    if (!this.isTurnedByHand) {
      const plan = { nextPiece, loop, isPlaying };
      music.show(turnTo(music.spread, engraving, isDrawn ? bar : 0, plan));
    }
    write("place", `Bar ${engraving.bars[bar].number}`);
    music.markBars("aria-current", engraving, bar, bar + 1);
    const notes = isPlaying ? notesAt(engraving, this.quarter) : [];
    music.mark("sounding", music.find(engraving, notes.map(([id]) => id)));
    this.drawLoop(engraving, loop);
    const mayFork = !status.is_leading && bar !== loop?.[1];
    this.fork.update(engraving, mayFork ? this.pieces[this.piece].shortcuts : [], bar);
  }

  /**
   * @param {import("./engraving.js").Engraving} engraving
   * @param {number[] | undefined} loop Its first and last bar
   */
  drawLoop(engraving, loop) {
    const [first, last] = loop ?? [0, -1];
    this.music.markBars("looped", engraving, first, last + 1);
    byId("unloop").hidden = !loop;
  }
}

async function begin() {
  const pieces = /** @type {Piece[]} */ (await read(address("pieces")));
  /** @type {Stand | undefined} */
  let stand;
  listen(
    (status) => (stand ??= new Stand(pieces, status)).update(status),
    (refusal) => {
      showState("offline", "No connection");
      if (refusal) {
        read(address("pieces")).then(() => notify("Too many stands are open."), explain);
      }
    },
  );
}

recallPreferences();
begin().catch(explain);
stayAwake();
document.addEventListener("visibilitychange", stayAwake);
