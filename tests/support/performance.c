#include "tests/support/performance.h"

#include "tests/support/require.h"

static const double LEGATO = 0.92; // The part of its written length for which a note is held
static const double LOUDNESS_SPREAD = 0.15;
static const double STEPS_PER_QUARTER = 8; // Of integration, good to well under a millisecond

void cp_performance_clear(CpPerformance* performance) {
  free(performance->notes);
  free(performance->passages);
  *performance = (CpPerformance){0};
}

double cp_passage_bpm(const CpPassage* passage, double quarter) {
  const CpPace pace = passage->pace;
  const double done = quarter - passage->from_quarter;
  const double change = pace.end_bpm > 0 ? pace.end_bpm - pace.bpm : 0;
  const double bpm = pace.bpm + change * done / (passage->to_quarter - passage->from_quarter);
  const double phrase = pace.phrase_quarters > 0 ? pace.phrase_quarters : 8;
  return bpm * (1 + pace.rubato * sin(2 * M_PI * done / phrase));
}

double cp_passage_seconds(const CpPassage* passage, double quarter) {
  const double length = quarter - passage->from_quarter;
  const int n_steps = (int)ceil(fabs(length) * STEPS_PER_QUARTER);
  double seconds = passage->start_s;
  for (int i = 0; i < n_steps; ++i) {
    const double step = length / n_steps;
    seconds += step * 60 / cp_passage_bpm(passage, passage->from_quarter + (i + 0.5) * step);
  }
  return seconds;
}

double cp_passage_quarter(const CpPassage* passage, double seconds) {
  double low = passage->from_quarter;
  double high = passage->to_quarter;
  while (high - low > 1e-6) {
    const double middle = (low + high) / 2;
    if (cp_passage_seconds(passage, middle) > seconds) {
      high = middle;
    } else {
      low = middle;
    }
  }
  return low;
}

static void play_note(CpPerformance* self, const CpPassage* passage, const CpNote* note) {
  const double release =
      fmin(note->quarter + LEGATO * note->duration_quarters, passage->to_quarter);
  const double jitter_s = passage->pace.jitter_s * cp_random_normal(&self->random);
  CP_ADD(self->notes, self->n_notes,
         (CpPlayedNote){
             .start_s = fmax(cp_passage_seconds(passage, note->quarter) + jitter_s, 0),
             .end_s = cp_passage_seconds(passage, release) + jitter_s,
             .pitch = note->pitch,
             .loudness = exp(LOUDNESS_SPREAD * cp_random_normal(&self->random)),
         });
}

void cp_perform(CpPerformance* performance, double from_quarter, double to_quarter, CpPace pace) {
  CpPassage passage = {from_quarter, to_quarter, .start_s = performance->seconds, .pace = pace};
  passage.end_s = cp_passage_seconds(&passage, to_quarter);
  for (size_t i = 0; i < performance->score->n_notes; ++i) {
    const CpNote* const note = &performance->score->notes[i];
    if (note->quarter >= from_quarter && note->quarter < to_quarter) {
      play_note(performance, &passage, note);
    }
  }
  CP_ADD(performance->passages, performance->n_passages, passage);
  performance->seconds = passage.end_s;
}

void cp_perform_rest(CpPerformance* performance, double seconds) {
  performance->seconds += seconds;
}
