#include "follow/lattice/events.h"

#include "base/error.h"
#include "base/quarters.h"
#include "base/search.h"
#include "collaparte/follower.h"
#include "follow/chords.h"
#include "follow/lattice/jump_priors.h"
#include "gpu/lattice/match.h"
#include "gpu/lattice/timing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  CHAINS_OF_A_NOTE = 3,  // Its piece's, its part's and its staff's
  MAX_NOTES = 100000000, // In all scores together; about 1500 hours
};

// Lists the marked pitches from the outside in: if there are too many, the inner ones matter least.
static int list_pitches(const bool marked[CP_NET_PITCHES], uint8_t* list, int room) {
  uint8_t all[CP_NET_PITCHES];
  int count = 0;
  for (int pitch = 0; pitch < CP_NET_PITCHES; ++pitch) {
    all[count] = (uint8_t)pitch;
    count += marked[pitch];
  }
  memset(list, CP_NO_NOTE, (size_t)room);
  int listed = 0;
  for (; listed < count && listed < room; ++listed) {
    list[listed] = all[listed % 2 ? listed / 2 : count - 1 - listed / 2];
  }
  return listed;
}

// A whole piece leads on to the next, as in a programme.
static void link_event(CpEvents* events, const CpChain* chain) {
  CpLatticeEvent* const event = &events->list[events->count];
  const int first = chain->part == CP_ALL_PARTS ? 0 : chain->first;
  float share = 1;
  for (int step = 1; step <= CP_MAX_STEP && events->count - step >= first; ++step) {
    event->step_shares[step - 1] = share;
    share *= cp_skip_chance(event - step);
  }
  if (events->count > chain->first &&
      memcmp(event[-1].struck, event->struck, CP_EVENT_NOTES) == 0) {
    event[-1].restrike_hops =
        cp_min(cp_fitted.restrike_share * event[-1].written_hops, 3 * CP_FRESH_HOPS);
  }
  event->part = chain->part;
  event->chord = chain->part == CP_ALL_PARTS
                     ? events->count
                     : cp_events_chord_at(events, chain->piece, events->quarters[events->count]);
}

static void add_events(CpEvents* events, const CpChain* chain) {
  CpChordWalk walk = {.score = chain->score, .transpose = events->transpose, .part = chain->part};
  for (CpChord chord; cp_chord_walk_next(&walk, &chord); ++events->count) {
    CpLatticeEvent* const event = &events->list[events->count];
    cp_scale_matches(event, list_pitches(chord.struck, event->struck, CP_EVENT_NOTES),
                     list_pitches(chord.held, event->held, CP_EVENT_NOTES));
    list_pitches(chord.figure, event->figure, CP_FIGURE_NOTES);
    const double wait_s = chord.wait_s * (chord.has_fermata ? CP_FERMATA_LENGTH : 1);
    event->written_hops = (float)fmin(wait_s * CP_HOPS_PER_S, CP_NEVER_HOPS);
    events->quarters[events->count] = chord.quarter;
    link_event(events, chain);
  }
}

static void add_shortcuts(CpEvents* events, const CpChain* chain) {
  for (size_t i = 0; i < chain->score->n_shortcuts; ++i) {
    const CpShortcut* const shortcut = &chain->score->shortcuts[i];
    const int from = cp_events_find(events, chain, shortcut->from_quarter) - 1;
    const int to = cp_events_find(events, chain, shortcut->to_quarter);
    const bool goes_on = events->quarters[to] >= shortcut->to_quarter - CP_SAME_QUARTER;
    if (from >= chain->first && to > from + 1 && goes_on && !events->list[from].shortcut_to) {
      events->list[from].shortcut_to = to;
    }
  }
}

// Returns false if memory runs out.
static bool add_chain(CpEvents* events, const CpScore* score, size_t piece, int part) {
  CpChain* const chain = &events->chains[events->n_chains++];
  *chain = (CpChain){.score = score, .first = events->count, .piece = piece, .part = part};
  add_events(events, chain);
  chain->last = events->count - 1;
  add_shortcuts(events, chain);
  return cp_set_jump_priors(events, chain);
}

// Returns the new count, which stops at CP_MAX_CHAINS.
static int add_code(int codes[CP_MAX_CHAINS], int count, int code) {
  for (int i = 0; i < count; ++i) {
    if (codes[i] == code) {
      return count;
    }
  }
  if (count < CP_MAX_CHAINS) {
    codes[count++] = code;
  }
  return count;
}

// Lists the codes of the parts that have notes, and of the staves of those that have several. There
// are none to tell apart in a solo, and too many in an orchestra.
static int list_parts(const CpScore* score, int codes[CP_MAX_CHAINS]) {
  int staves[CP_MAX_CHAINS];
  int n_staves = 0;
  int count = 0;
  for (size_t i = 0; i < score->n_notes; ++i) {
    n_staves = add_code(staves, n_staves, cp_staff_code(score, i));
    count = add_code(codes, count, cp_part_code(score->notes[i].part, 0));
  }
  count = count > 1 ? count : 0;
  for (int i = 0; i < n_staves; ++i) {
    for (int j = 0; j < n_staves; ++j) {
      const bool are_hands = i != j && staves[i] / CP_PART_STAVES == staves[j] / CP_PART_STAVES;
      count = are_hands ? add_code(codes, count, staves[i]) : count;
    }
  }
  return count < CP_MAX_CHAINS ? count : 0;
}

static bool add_chains(CpEvents* events, const CpScore* const* scores) {
  bool has_memory = true;
  for (size_t piece = 0; piece < events->n_pieces && has_memory; ++piece) {
    has_memory = add_chain(events, scores[piece], piece, CP_ALL_PARTS);
  }
  events->n_chords = events->count;
  for (size_t piece = 0; piece < events->n_pieces; ++piece) {
    int parts[CP_MAX_CHAINS];
    const int n_parts = list_parts(scores[piece], parts);
    for (int i = 0; i < n_parts && has_memory; ++i) {
      has_memory = add_chain(events, scores[piece], piece, parts[i]);
    }
  }
  return has_memory;
}

CpStatus cp_events_init(CpEvents* events, const CpScore* const* scores, size_t n_scores,
                        int transpose, CpError* error) {
  size_t n_notes = 0;
  for (size_t i = 0; i < n_scores; ++i) {
    if (scores[i]->n_notes == 0) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "a score with no notes needs the remas method");
    }
    n_notes += scores[i]->n_notes;
  }
  if (n_notes == 0 || n_notes > MAX_NOTES) {
    return CP_FAIL(error, CP_ERR_LIMIT, "the scores have %zu notes, and the limit is %d", n_notes,
                   MAX_NOTES);
  }
  *events = (CpEvents){.list = calloc(CHAINS_OF_A_NOTE * n_notes, sizeof(CpLatticeEvent)),
                       .quarters = calloc(CHAINS_OF_A_NOTE * n_notes, sizeof(double)),
                       .chains = calloc(n_scores * CP_MAX_CHAINS, sizeof(CpChain)),
                       .n_pieces = n_scores,
                       .transpose = transpose};
  if (!events->list || !events->quarters || !events->chains || !add_chains(events, scores)) {
    cp_events_clear(events);
    return CP_FAIL(error, CP_ERR_MEMORY, "not enough memory to follow %zu notes", n_notes);
  }
  return CP_OK;
}

void cp_events_clear(CpEvents* events) {
  free(events->list);
  free(events->quarters);
  free(events->chains);
  *events = (CpEvents){0};
}

static int compare_with_chain(const void* event, const void* chain) {
  const CpChain* const range = chain;
  return (*(const int*)event > range->last) - (*(const int*)event < range->first);
}

const CpChain* cp_events_chain(const CpEvents* events, int event) {
  return bsearch(&event, events->chains, events->n_chains, sizeof(CpChain), compare_with_chain);
}

int cp_events_find(const CpEvents* events, const CpChain* chain, double quarter) {
  const size_t before =
      cp_count_up_to(&events->quarters[chain->first], sizeof(double),
                     (size_t)(chain->last - chain->first), quarter - CP_SAME_QUARTER);
  return chain->first + (int)before;
}

int cp_events_chord_at(const CpEvents* events, size_t piece, double quarter) {
  const CpChain* const whole = &events->chains[piece];
  const int chord = cp_events_find(events, whole, quarter);
  return chord - (chord > whole->first && events->quarters[chord] > quarter + CP_SAME_QUARTER);
}

CpEntrances cp_events_entrances(const CpEvents* events, size_t piece, int part, double quarter) {
  CpEntrances entrances = {.count = 0};
  for (const CpChain* chain = events->chains; chain < events->chains + events->n_chains; ++chain) {
    const int event = chain->piece == piece ? cp_events_find(events, chain, quarter) : -1;
    if (event >= 0 &&
        (chain->part == CP_ALL_PARTS || events->quarters[event] >= quarter - CP_SAME_QUARTER)) {
      const int at = chain->part == part ? 0 : entrances.count;
      entrances.events[entrances.count++] = entrances.events[0];
      entrances.events[at] = event;
    }
  }
  return entrances;
}
