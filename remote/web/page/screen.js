// This screen's own settings, which the browser remembers, and keeping the screen awake.
import { notify } from "./display.js";

const STORE = "collaparte-stand";
const STAFF_UNITS = 72; // The height of a staff, in the engraver's units
const PAGE_SIDES = [300, 8000]; // As in engraver.h
const PAGE_STEP = 20; // Screens that are nearly alike share an engraving

export const preferences = {
  part: "", // Its name, so that it holds for every piece; empty for the whole score
  zoom: 100,
  isDark: matchMedia("(prefers-color-scheme: dark)").matches,
  knowsOfSleep: false,
};

/** @param {Partial<typeof preferences>} changes */
export function prefer(changes) {
  Object.assign(preferences, changes);
  document.documentElement.dataset.theme = preferences.isDark ? "dark" : "light";
  try {
    localStorage.setItem(STORE, JSON.stringify(preferences));
  } catch {
    // The browser stores nothing, so they last until the page is closed.
  }
}

export function recallPreferences() {
  try {
    prefer(JSON.parse(localStorage.getItem(STORE) ?? "{}"));
  } catch {
    prefer({});
  }
}

/**
 * "WIDTH,HEIGHT" of the page that fills an element. A phone's staves are smaller than a tablet's.
 * @param {Element} element
 */
export function pageSize({ clientWidth, clientHeight }) {
  const staffPx = Math.min(Math.max(Math.min(innerWidth, innerHeight) / 25, 22), 30);
  const scale = STAFF_UNITS / ((staffPx * preferences.zoom) / 100);
  const [least, most] = PAGE_SIDES;
  return [clientWidth, clientHeight]
    .map((px) => Math.min(Math.max(PAGE_STEP * Math.round((px * scale) / PAGE_STEP), least), most))
    .join();
}

/** Browsers give no wake lock to a page that comes over the network by plain HTTP. */
export async function stayAwake() {
  const { wakeLock } = /** @type {{wakeLock?: {request(kind: string): Promise<unknown>}}} */ (
    navigator
  );
  const isAwake = await wakeLock?.request("screen").catch(() => false);
  if (!isAwake && !document.hidden && !preferences.knowsOfSleep) {
    prefer({ knowsOfSleep: true });
    notify("To keep this screen awake, set Auto-Lock or Screen timeout to Never in its settings.");
  }
}
