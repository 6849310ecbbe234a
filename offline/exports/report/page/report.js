// Fills in the page, and plays the bars that are tapped.
import { drawPage } from "../../../../remote/engraver/engraving.js";
import { drawCharts } from "./charts.js";
import { markScore, measureOf } from "./marks.js";
import { summarise } from "./summary.js";
import { byId, narrowScore, score, take } from "./take.js";

const LEAD_IN_S = 0.1;

const sound = /** @type {HTMLAudioElement} */ (byId("sound"));
const phone = matchMedia("screen and (max-width: 40rem)");
const mp3 = byId("mp3").textContent;
let tapped = -1; // The visit that a tap began

/**
 * Plays on from a bar. Another tap goes to the next time through it, or after the last, stops.
 * @param {Element} measure
 */
function playFrom(measure) {
  const visits = take.visits.flatMap(({ bar }, i) => (measureOf(bar) === measure ? [i] : []));
  tapped = visits[sound.paused ? 0 : visits.indexOf(tapped) + 1] ?? -1;
  if (tapped < 0) {
    sound.pause();
  } else {
    sound.currentTime = Math.max(take.visits[tapped].from_s - LEAD_IN_S, 0);
    sound.play().catch(() => {}); // A quick second tap cancels it
  }
}

function markPlaying() {
  const now_s = sound.currentTime + 2 * LEAD_IN_S;
  const visit = take.visits.find(({ from_s, to_s }) => from_s <= now_s && now_s < to_s);
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  if (visit && !sound.paused) {
    measureOf(visit.bar)?.setAttribute("aria-current", "true");
  }
}

/** @param {string} base64 */
function offerSound(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  sound.src = URL.createObjectURL(new Blob([bytes], { type: "audio/mpeg" }));
  sound.addEventListener("timeupdate", markPlaying);
  sound.addEventListener("pause", markPlaying);
}

function offerBars() {
  for (const measure of new Set(take.visits.flatMap(({ bar }) => measureOf(bar) ?? []))) {
    measure.setAttribute("role", "button");
    measure.setAttribute("tabindex", "0");
    measure.setAttribute("aria-label", `Hear bar ${measure.dataset.bar}`);
    measure.addEventListener("click", () => playFrom(measure));
    measure.addEventListener("keydown", ({ key }) => key === "Enter" && playFrom(measure));
  }
}

function drawScore() {
  const shown = phone.matches ? narrowScore : score;
  byId("pages").replaceChildren(...shown.pages.map((_, page) => drawPage(shown, page)));
  markScore();
  if (mp3) {
    offerBars();
  }
}

document.title = take.title || take.score?.replace(/\.\w+$/, "") || "Report";
byId("title").textContent = document.title;
byId("recording").textContent = take.recording ?? "";
for (const sentence of summarise()) {
  byId("summary").appendChild(document.createElement("li")).textContent = sentence;
}
drawScore();
phone.addEventListener("change", drawScore);
drawCharts();
addEventListener("resize", drawCharts);

sound.hidden = byId("hint").hidden = !mp3;
if (mp3) {
  offerSound(mp3);
}
