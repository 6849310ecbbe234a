// What the page asks of Collaparte, and what it is told.

/**
 * @typedef {object} Status The fields of an event that the page uses
 * @property {"waiting" | "following" | "paused" | "searching" | "finished"} state
 * @property {number} piece_index
 * @property {number} quarter
 * @property {number | null} clock
 * @property {boolean} is_leading The accompaniment plays on alone, so `clock` is the place
 * @property {number | null} count The beat of a count-in, which leads to `clock`
 * @property {number} level_db
 * @property {number} silent_s
 * @property {boolean} is_midi
 * @property {(number | string)[] | null} follow Parts by number and hands by name; null for all
 * @property {boolean} is_held
 * @property {number} semitones
 * @property {number} cents
 * @property {number} tempo_percent
 * @property {number | null} volume_db Null with no built-in sound
 * @property {[from: number, to: number] | null} loop
 * @property {number} n_reports
 */

/**
 * @typedef {object} Piece
 * @property {string | null} name Of its file; null if that is not UTF-8
 * @property {string} title
 * @property {string[]} parts Their names
 * @property {[part: number, staff: number, name: string][]} staves Of parts that have several
 * @property {[from: number, to: number][]} shortcuts Past repeats that may be left out
 */

const SILENCE_MS = 2500; // An event comes at least every second
const RETRY_MS = 500;
const token = new URLSearchParams(location.search).get("token") ?? "";

/**
 * @param {string} path
 * @param {Record<string, string>} query
 */
export function address(path, query = {}) {
  return `${path}?${new URLSearchParams({ ...query, token })}`;
}

/** The server's answer, as opposed to a failure of the network. */
export class Refusal extends Error {}

/**
 * @param {string} url
 * @param {RequestInit} [options]
 */
async function ask(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) {
    throw new Refusal(await response.text(), { cause: response.status });
  }
  return response;
}

/**
 * Asks until the network and the server can answer.
 * @param {string} url
 * @param {AbortSignal} [signal]
 * @returns {Promise<unknown>}
 */
export async function read(url, signal) {
  for (;;) {
    try {
      return await (await ask(url, { signal })).json();
    } catch (error) {
      const isFinal = error instanceof Refusal && ![429, 503].includes(Number(error.cause));
      if (isFinal || signal?.aborted) {
        throw error;
      }
    }
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/**
 * Sends a command once, since one that arrives late is worse than none.
 * @param {string} text Such as "goto 12"
 */
export async function command(text) {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), SILENCE_MS);
  await ask(address("command"), { method: "POST", body: text, signal: controller.signal });
}

/**
 * Listens for good. A network that drops often gives no error, so silence counts as a loss too.
 * @param {(status: Status) => void} onStatus
 * @param {(refusal?: Refusal) => void} onLoss
 */
export function listen(onStatus, onLoss) {
  const events = new EventSource(address("events"));
  const lose = () => {
    clearTimeout(watchdog);
    const wasRefused = events.readyState === EventSource.CLOSED;
    events.close();
    onLoss(wasRefused ? new Refusal() : undefined);
    setTimeout(listen, RETRY_MS, onStatus, onLoss);
  };
  let watchdog = setTimeout(lose, SILENCE_MS);
  events.onerror = lose;
  events.onmessage = ({ data }) => {
    clearTimeout(watchdog);
    watchdog = setTimeout(lose, SILENCE_MS);
    onStatus(JSON.parse(data));
  };
}
