#include "follow/lattice/events.h"

#include "base/error.h"
#include "base/quarters.h"
#include "base/search.h"
#include "collaparte/follower.h"
#include "follow/chords.h"
#include "follow/lattice/jump_priors.h"
#include "gpu/lattice/match.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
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

static void add_events(CpEvents* events, const CpScore* score, int transpose) {
  CpChordWalk walk = {.score = score, .transpose = transpose};
  for (CpChord chord; cp_chord_walk_next(&walk, &chord); ++events->count) {
    CpLatticeEvent* const event = &events->list[events->count];
    cp_scale_matches(event, list_pitches(chord.struck, event->struck, CP_EVENT_NOTES),
                     list_pitches(chord.held, event->held, CP_EVENT_NOTES));
    list_pitches(chord.figure, event->figure, CP_FIGURE_NOTES);
    const double wait_s = chord.wait_s * (chord.has_fermata ? CP_FERMATA_LENGTH : 1);
    event->written_hops = (float)fmin(wait_s * CP_HOPS_PER_S, CP_NEVER_HOPS);
    events->quarters[events->count] = chord.quarter;
  }
}

static void add_shortcuts(CpEvents* events, const CpPieceEvents* piece) {
  for (size_t i = 0; i < piece->score->n_shortcuts; ++i) {
    const CpShortcut* const shortcut = &piece->score->shortcuts[i];
    const int from = cp_events_find(events, piece, shortcut->from_quarter) - 1;
    const int to = cp_events_find(events, piece, shortcut->to_quarter);
    const bool goes_on = events->quarters[to] >= shortcut->to_quarter - CP_SAME_QUARTER;
    if (from >= piece->first && to > from + 1 && goes_on && !events->list[from].shortcut_to) {
      events->list[from].shortcut_to = to;
    }
  }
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
  *events = (CpEvents){calloc(n_notes, sizeof(CpLatticeEvent)),
                       calloc(n_notes, sizeof(double)),
                       0,
                       calloc(n_scores, sizeof(CpPieceEvents)),
                       n_scores,
                       transpose};
  bool has_memory = events->list && events->quarters && events->pieces;
  for (size_t i = 0; i < n_scores && has_memory; ++i) {
    const int first = events->count;
    add_events(events, scores[i], transpose);
    events->pieces[i] = (CpPieceEvents){scores[i], first, events->count - 1};
    add_shortcuts(events, &events->pieces[i]);
    has_memory = cp_set_jump_priors(events, &events->pieces[i]);
  }
  if (!has_memory) {
    cp_events_clear(events);
    return CP_FAIL(error, CP_ERR_MEMORY, "not enough memory to follow %zu notes", n_notes);
  }
  return CP_OK;
}

void cp_events_clear(CpEvents* events) {
  free(events->list);
  free(events->quarters);
  free(events->pieces);
  *events = (CpEvents){0};
}

static int compare_with_piece(const void* event, const void* piece) {
  const CpPieceEvents* const range = piece;
  return (*(const int*)event > range->last) - (*(const int*)event < range->first);
}

const CpPieceEvents* cp_events_piece(const CpEvents* events, int event) {
  return bsearch(&event, events->pieces, events->n_pieces, sizeof(CpPieceEvents),
                 compare_with_piece);
}

int cp_events_find(const CpEvents* events, const CpPieceEvents* piece, double quarter) {
  const size_t before =
      cp_count_up_to(&events->quarters[piece->first], sizeof(double),
                     (size_t)(piece->last - piece->first), quarter - CP_SAME_QUARTER);
  return piece->first + (int)before;
}
