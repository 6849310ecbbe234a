// The buttons, the keyboard and the pedal.
import { byId, write } from "./display.js";
import { prefer, preferences } from "./screen.js";

const TEMPO_STEP_PERCENT = 5;
const ZOOMS = [50, 60, 70, 80, 90, 100, 115, 130, 150, 175, 200];

/**
 * The button that each key presses. Page-turning pedals send arrows, or Page Up and Down.
 * @type {Record<string, string>}
 */
const KEYS = {
  ArrowLeft: "back",
  ArrowUp: "back",
  PageUp: "back",
  ArrowRight: "forward",
  ArrowDown: "forward",
  PageDown: "forward",
  Home: "restart",
  Escape: "unloop",
  " ": "hold",
  s: "start",
  d: "dark",
  f: "full",
  "-": "smaller",
  "+": "larger",
  "=": "larger",
};

/**
 * @typedef {object} Stand
 * @property {import("./server.js").Status} status
 * @property {(command: string) => void} send
 * @property {(step: 1 | -1) => void} turn
 * @property {(part: number) => void} showPart
 * @property {(part: string) => void} follow
 * @property {(piece: number) => void} load
 * @property {() => void} reflow
 */

/** @param {boolean} isOpen */
export function showMore(isOpen) {
  byId("more").setAttribute("aria-expanded", `${isOpen}`);
  byId("more").closest("footer")?.classList.toggle("open", isOpen);
}

/** @param {KeyboardEvent} event */
function pressKey(event) {
  const target = /** @type {Element} */ (event.target);
  const isTaken = target.matches(event.key === " " ? "input, select, button" : "input, select");
  const button = KEYS[event.key] && byId(KEYS[event.key]);
  if (button && !button.hidden && !isTaken && !event.ctrlKey && !event.metaKey && !event.altKey) {
    event.preventDefault();
    if (!event.repeat) {
      button.click(); // Once, though a foot stays on the pedal
    }
  }
}

/** @param {Stand} stand */
export function connectControls(stand) {
  const zoom = (/** @type {number} */ step) => {
    prefer({ zoom: ZOOMS[ZOOMS.indexOf(preferences.zoom) + step] ?? preferences.zoom });
    write("zoom", `${preferences.zoom}%`);
    stand.reflow();
  };
  const buttons = {
    back: () => stand.turn(-1),
    forward: () => stand.turn(1),
    start: () => stand.send("start"),
    hold: () => stand.send(stand.status.is_held ? "resume" : "hold"),
    restart: () => stand.send("restart"),
    unloop: () => stand.send("loop off"),
    slower: () => stand.send(`tempo ${stand.status.tempo_percent - TEMPO_STEP_PERCENT}%`),
    faster: () => stand.send(`tempo ${stand.status.tempo_percent + TEMPO_STEP_PERCENT}%`),
    softer: () => stand.send("volume down"),
    louder: () => stand.send("volume up"),
    smaller: () => zoom(-1),
    larger: () => zoom(1),
    dark: () => prefer({ isDark: !preferences.isDark }),
    more: () => showMore(byId("more").getAttribute("aria-expanded") === "false"),
    full: () =>
      document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen(),
  };
  // A control that was touched lets go of the focus, or it would take the pedal's keys.
  for (const [id, act] of Object.entries(buttons)) {
    byId(id).onclick = ({ detail: nClicks }) => {
      act();
      if (nClicks) {
        byId(id).blur();
      }
    };
  }
  /** @type {(id: string, act: (index: number, value: string) => void) => void} */
  const onChoice = (id, act) => {
    const field = /** @type {HTMLSelectElement} */ (byId(id));
    field.onchange = () => {
      act(field.selectedIndex, field.value);
      field.blur();
    };
  };
  onChoice("follow", (_, part) => stand.follow(part));
  onChoice("part", (index) => {
    stand.showPart(index - 1);
    showMore(false);
  });
  onChoice("piece", (piece) => stand.load(piece));
  byId("goto").onsubmit = (event) => {
    const field = /** @type {HTMLInputElement} */ (byId("bar"));
    event.preventDefault();
    stand.send(`goto ${field.value}`);
    field.value = "";
    field.blur();
    showMore(false);
  };
  byId("full").hidden = !document.fullscreenEnabled;
  write("zoom", `${preferences.zoom}%`);
  addEventListener("keydown", pressKey);
}
