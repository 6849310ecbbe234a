// The words on the page: the status along the top, the controls' values, and notices.
import { address } from "./server.js";

const NOTICE_MS = 8000;
const DEAD_AFTER_S = 3;
const IN_TUNE_CENTS = 25;
const STATES = {
  waiting: "Ready",
  following: "Following",
  paused: "Waiting for you",
  searching: "Searching…",
  finished: "Finished",
  leading: "Accompanying",
  held: "On hold",
};

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Leaves a text that is the same alone, or a screen reader would say it again.
 * @param {string} id
 * @param {string} text
 */
export function write(id, text) {
  if (byId(id).textContent !== text) {
    byId(id).textContent = text;
  }
}

let noticeTimer = 0;

/** @param {string} text */
export function notify(text) {
  const notice = byId("notice");
  write("notice", text);
  notice.hidden = false;
  notice.onclick = () => (notice.hidden = true);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.click(), NOTICE_MS);
}

/**
 * @param {string} state
 * @param {string} words
 */
export function showState(state, words) {
  if (document.body.dataset.state !== state) {
    document.body.dataset.state = state;
  }
  write("state", words);
}

/** @param {number} number */
function signed(number) {
  return `${number < 0 ? "−" : number > 0 ? "+" : ""}${Math.abs(number)}`;
}

/** @param {import("./server.js").Status} status */
function describeKey({ semitones, cents }) {
  const steps = `${signed(semitones)} semitone${Math.abs(semitones) === 1 ? "" : "s"}`;
  const tuning = Math.abs(cents) < IN_TUNE_CENTS ? "" : `${signed(5 * Math.round(cents / 5))} ¢`;
  return [semitones ? steps : "", tuning].join(" ").trim() || "Written key";
}

/** @param {import("./server.js").Status} status */
export function showStatus(status) {
  const state = status.is_held ? "held" : status.is_leading ? "leading" : status.state;
  if (status.count && !status.is_held) {
    showState("counting", `Count ${status.count}`);
  } else {
    showState(state, STATES[state]);
  }
  if (state !== "searching") {
    write("key", status.state === "waiting" && !status.semitones ? "" : describeKey(status));
  }
  const isDead = !status.is_midi && status.silent_s >= DEAD_AFTER_S;
  byId("input").classList.toggle("dead", isDead);
  write("hearing", isDead ? "No sound" : status.is_midi ? "MIDI" : "Input");
  /** @type {HTMLMeterElement} */ (byId("level")).value = status.level_db;
  write("hold", status.is_held ? "Resume" : "Hold");
  write("tempo", `${status.tempo_percent}%`);
  write("volume", status.volume_db === null ? "–" : `${signed(status.volume_db)} dB`);

  const report = /** @type {HTMLAnchorElement} */ (byId("report"));
  if (status.n_reports && report.hidden) {
    report.href = address("report");
    report.hidden = false;
  }
}

/**
 * Numbers the names that are empty or alike.
 * @param {string[]} names
 * @param {string} noun
 */
function distinguish(names, noun) {
  const isClear = (/** @type {string} */ name) => names.indexOf(name) === names.lastIndexOf(name);
  return names.map((name, i) => (name && isClear(name) ? name : `${name || noun} ${i + 1}`));
}

/**
 * The parts that can be shown alone.
 * @param {import("./server.js").Piece} piece
 */
export function partNames({ parts }) {
  return parts.length > 1 ? distinguish(parts, "Part") : [];
}

/**
 * @param {string} id Of a <select>
 * @param {string[]} texts
 * @param {number} chosen
 */
function offer(id, texts, chosen) {
  byId(id).replaceChildren(...texts.map((text, i) => new Option(text, "", false, i === chosen)));
}

/**
 * Offers each part and hand. A name holds for every piece, so a number is only for an unclear one.
 * @param {import("./server.js").Piece} piece
 * @param {import("./server.js").Status["follow"]} follow
 */
export function showFollowed({ parts, staves }, follow) {
  const names = distinguish(parts, "Part");
  const choices = names.flatMap((name, i) => [
    [name, name === parts[i] && isNaN(Number(name)) ? name : `${i + 1}`],
    ...staves
      .filter(([part]) => part === i + 1)
      .map(([part, staff, hand]) => [hand, `${part}.${staff}`]),
  ]);
  const own = follow?.map((part) => (typeof part === "number" ? names[part - 1] : part)).join(", ");
  const options = choices.map(([text, value]) => new Option(text, value, false, text === own));
  if (!options.some((option) => option.selected)) {
    const other = new Option(own ?? "Everything", "", false, true);
    options.unshift(Object.assign(other, { disabled: true }));
  }
  byId("follow").replaceChildren(...options);
  byId("follow").toggleAttribute("disabled", !follow);
}

/**
 * @param {import("./server.js").Piece[]} pieces
 * @param {number} piece
 * @param {number} part
 */
export function showPiece(pieces, piece, part) {
  const names = pieces.map(({ title, name }) => title || (name ?? "").replace(/\.\w+$/, ""));
  const titles = distinguish(names, "Piece");
  document.title = titles[piece];
  write("title", titles[piece]);
  offer("piece", titles, piece);
  offer("part", ["Whole score", ...partNames(pieces[piece])], part + 1);
}
