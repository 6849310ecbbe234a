#include "follow/events.h"

#include "base/error.h"
#include "collaparte/follower.h"
#include "follow/entries.h"
#include "gpu/lattice/match.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double TOGETHER_S = 0.03; // Notes that start closer than this are heard as one chord
static const double SAME_QUARTER = 1e-6;

enum {
  MAX_NOTES = 100000000
}; // In all scores together; about 1500 hours

// Notes outside the ear's range move by octaves, to where their partials are.
static int ear_pitch(int midi_pitch) {
  int pitch = midi_pitch - CP_EAR_LOWEST_PITCH;
  while (pitch < 0) {
    pitch += 12;
  }
  while (pitch >= CP_EAR_PITCHES) {
    pitch -= 12;
  }
  return pitch;
}

// Lists the marked pitches from the outside in: if there are too many, the inner ones matter least.
static int list_pitches(const bool marked[CP_EAR_PITCHES], uint8_t list[CP_EVENT_NOTES]) {
  uint8_t all[CP_EAR_PITCHES];
  int count = 0;
  for (int pitch = 0; pitch < CP_EAR_PITCHES; ++pitch) {
    all[count] = (uint8_t)pitch;
    count += marked[pitch];
  }
  memset(list, CP_NO_NOTE, CP_EVENT_NOTES);
  int listed = 0;
  for (; listed < count && listed < CP_EVENT_NOTES; ++listed) {
    list[listed] = all[listed % 2 ? listed / 2 : count - 1 - listed / 2];
  }
  return listed;
}

static void group_notes(CpEvents* events, const CpScore* score, int transpose) {
  double ends_s[CP_EAR_PITCHES] = {0};
  for (size_t next = 0; next < score->n_notes; ++events->count) {
    const double quarter = events->quarters[events->count] = score->notes[next].quarter;
    const double start_s = cp_score_seconds(score, quarter);
    bool struck[CP_EAR_PITCHES] = {false};
    double next_s = start_s;
    while (next < score->n_notes && next_s < start_s + TOGETHER_S) {
      const CpNote* const note = &score->notes[next++];
      const int pitch = ear_pitch(note->pitch + transpose);
      const double end_s = cp_score_seconds(score, note->quarter + note->duration_quarters);
      struck[pitch] = true;
      ends_s[pitch] = fmax(ends_s[pitch], end_s);
      next_s =
          next < score->n_notes ? cp_score_seconds(score, score->notes[next].quarter) : INFINITY;
    }
    bool held[CP_EAR_PITCHES];
    for (int pitch = 0; pitch < CP_EAR_PITCHES; ++pitch) {
      held[pitch] = !struck[pitch] && ends_s[pitch] > start_s + TOGETHER_S;
    }
    CpEvent* const event = &events->list[events->count];
    cp_scale_matches(event, list_pitches(struck, event->struck), list_pitches(held, event->held));
    event->written_hops = (float)fmin((next_s - start_s) * CP_HOPS_PER_S, CP_NEVER_HOPS);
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
  *events = (CpEvents){calloc(n_notes, sizeof(CpEvent)), calloc(n_notes, sizeof(double)), 0,
                       calloc(n_scores, sizeof(CpPiece)), n_scores};
  bool has_memory = events->list && events->quarters && events->pieces;
  for (size_t i = 0; i < n_scores && has_memory; ++i) {
    const int first = events->count;
    group_notes(events, scores[i], transpose);
    events->pieces[i] = (CpPiece){scores[i], first, events->count - 1};
    has_memory = cp_weigh_entries(events, &events->pieces[i]);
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
  const CpPiece* const range = piece;
  return (*(const int*)event > range->last) - (*(const int*)event < range->first);
}

const CpPiece* cp_events_piece(const CpEvents* events, int event) {
  return bsearch(&event, events->pieces, events->n_pieces, sizeof(CpPiece), compare_with_piece);
}

int cp_events_find(const CpEvents* events, const CpPiece* piece, double quarter) {
  int low = piece->first;
  int high = piece->last;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (events->quarters[middle] < quarter - SAME_QUARTER) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}
