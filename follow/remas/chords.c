#include "follow/remas/chords.h"

#include "base/error.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

/// Finds the states' frames and chords. Every note lasts at least a frame.
static void list_states(const CpScore* score, CpRemasModel* model, CpPitchSet* state_chords) {
  int ends[CP_PITCHES] = {0};
  size_t next = 0;
  for (int frame = 0;;) {
    int change = INT_MAX;
    for (; next < score->n_notes; ++next) {
      const CpNote* const note = &score->notes[next];
      const int first = cp_remas_frame_at(score, note->quarter);
      if (first > frame) {
        change = first;
        break;
      }
      const int end = cp_remas_frame_at(score, note->quarter + note->duration_quarters);
      ends[note->pitch] = MAX(ends[note->pitch], MAX(end, frame + 1));
    }
    CpPitchSet chord = 0;
    for (int pitch = 0; pitch < CP_PITCHES; ++pitch) {
      if (ends[pitch] > frame) {
        chord |= (CpPitchSet)1 << pitch;
        change = MIN(change, ends[pitch]);
      }
    }
    if (change == INT_MAX) {
      return;
    }
    if (model->n_states == 0 || chord != state_chords[model->n_states - 1]) {
      state_chords[model->n_states] = chord;
      model->states[model->n_states++].first_frame = frame;
    }
    model->states[model->n_states - 1].end_frame = frame = change;
  }
}

static int compare_chords(const void* first, const void* second) {
  const CpPitchSet a = *(const CpPitchSet*)first;
  const CpPitchSet b = *(const CpPitchSet*)second;
  return (a > b) - (a < b);
}

/// Lists the distinct chords in order, so that silence comes first, and points the states to them.
static void number_chords(const CpPitchSet* state_chords, CpRemasModel* model, CpPitchSet* chords) {
  const size_t count = (size_t)model->n_states;
  chords[CP_REMAS_SILENCE] = 0;
  memcpy(chords + 1, state_chords, count * sizeof *chords);
  qsort(chords + 1, count, sizeof *chords, compare_chords);
  size_t n_chords = 1;
  for (size_t i = 1; i <= count; ++i) {
    if (chords[i] != chords[n_chords - 1]) {
      chords[n_chords++] = chords[i];
    }
  }
  for (size_t i = 0; i < count; ++i) {
    const CpPitchSet* const found =
        bsearch(&state_chords[i], chords, n_chords, sizeof *chords, compare_chords);
    model->states[i].basis = (int)(found - chords);
  }
  model->n_bases = (int)n_chords;
}

CpStatus cp_remas_find_chords(const CpScore* score, CpRemasModel* model, CpPitchSet** chords,
                              CpError* error) {
  if (cp_remas_frame_at(score, score->end_quarter) >= CP_REMAS_MAX_FRAMES) {
    return CP_FAIL(error, CP_ERR_LIMIT, "the score is longer than the remas method's %d hours",
                   (int)(CP_REMAS_MAX_FRAMES * CP_REMAS_HOP_S / 3600));
  }
  const size_t most_states = 2 * score->n_notes;
  CpPitchSet* const state_chords = calloc(most_states, sizeof *state_chords);
  *chords = calloc(most_states + 1, sizeof **chords);
  model->states = calloc(most_states, sizeof *model->states);
  const bool has_memory = state_chords && *chords && model->states;
  if (has_memory) {
    list_states(score, model, state_chords);
    number_chords(state_chords, model, *chords);
  }
  free(state_chords);
  if (model->n_bases > CP_REMAS_MAX_BASES) {
    return CP_FAIL(error, CP_ERR_LIMIT, "the score has more than the remas method's %d chords",
                   CP_REMAS_MAX_BASES);
  }
  return has_memory ? CP_OK : CP_OUT_OF_MEMORY(error);
}
