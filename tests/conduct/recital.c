#include "tests/conduct/recital.h"

#include "tests/support/require.h"
#include "tests/support/sketch.h"

enum {
  SOLOIST = 0,
  HARMONY,
  BASS,
  DRUMS = 9,
  BPM = 100,

  // In quarters
  ENTRY = 8,
  PAUSE = 24,
  INTERLUDE = 40,
  RETURN = 48,
  ENDING = 72,
  LAST_CHORD = 76,
};

static const double SAME_QUARTER = 0.01;

/// The nth note upwards from C3 of a triad of C major that holds a pitch.
static int chord_note(int pitch, int choice, int nth) {
  static const int scale[] = {0, 2, 4, 5, 7, 9, 11};
  int degree = 0;
  while (scale[degree] < pitch % 12) {
    ++degree;
  }
  degree = (degree + 7 - 2 * choice) % 7 + 7 * (nth / 3) + 2 * (nth % 3);
  return 48 + 12 * (degree / 7) + scale[degree % 7];
}

static void enter(CpSketch* sketch, int channel, double quarter, double length, int pitch) {
  sketch->channel = channel;
  cp_sketch_note(sketch, quarter, length, pitch);
}

/// Two beats of accompaniment under a pitch of the tune.
static void harmonise(CpSketch* sketch, CpStyle style, double quarter, int pitch, int choice) {
  enter(sketch, BASS, quarter, 2, chord_note(pitch, choice, 0) - 12);
  for (int i = 0; i < 4 && style == CP_ARPEGGIOS; ++i) {
    enter(sketch, HARMONY, quarter + i / 2.0, 0.5, chord_note(pitch, choice, i + 1));
    if (i < 2) {
      cp_sketch_message(sketch, quarter + i / 8.0, CP_MESSAGE_CONTROLLER, CP_SUSTAIN_PEDAL,
                        i ? 127 : 0);
    }
  }
  for (int i = 0; i < 4 && style == CP_BAND; ++i) {
    enter(sketch, HARMONY, quarter, 2, chord_note(pitch, choice, i + 1));
    enter(sketch, DRUMS, quarter + i / 2.0, 0.25, (int[]){36, 42, 38, 42}[i]);
  }
  for (int i = 0; i < 6 && style != CP_ARPEGGIOS && style != CP_BAND; ++i) {
    enter(sketch, HARMONY, quarter + i % 2, 0.9, chord_note(pitch, choice, i / 2 + 2));
  }
}

static CpScore* compose(CpStyle style, unsigned seed) {
  CpSketch sketch = {.bpm = BPM, .beats = 4};
  cp_sketch_invent(&sketch, ENTRY, PAUSE, false, seed);
  cp_sketch_invent(&sketch, PAUSE, INTERLUDE, false, seed + 1000);
  cp_sketch_invent(&sketch, RETURN, ENDING, false, seed + 2000);
  for (size_t i = 0, n_tune = sketch.n_notes; i < n_tune; ++i) {
    const CpNote note = sketch.notes[i];
    const double entry = note.quarter < RETURN ? ENTRY : RETURN;
    if (note.quarter + note.duration_quarters <= entry + ENTRY) {
      enter(&sketch, HARMONY, note.quarter - ENTRY, note.duration_quarters, note.pitch);
    }
    if (style == CP_OCTAVES || style == CP_UNISON) {
      enter(&sketch, HARMONY, note.quarter, note.duration_quarters,
            note.pitch - (style == CP_OCTAVES ? 12 : 0));
    }
  }
  CpRandom random = cp_random(seed);
  for (int quarter = 0, tune = 0; quarter <= LAST_CHORD; quarter += 2) {
    while (sketch.notes[tune + 1].part == SOLOIST && sketch.notes[tune + 1].quarter <= quarter) {
      ++tune;
    }
    harmonise(&sketch, style, quarter, sketch.notes[tune].pitch, cp_random_below(&random, 3));
  }
  for (sketch.channel = HARMONY; style == CP_BAND && sketch.channel <= BASS; ++sketch.channel) {
    cp_sketch_message(&sketch, 0, CP_MESSAGE_PROGRAM, sketch.channel == BASS ? 32 : 48, 0);
  }
  CpScore* const score = cp_sketch_load(&sketch);
  cp_sketch_clear(&sketch);
  return score;
}

static CpPerformance perform(const CpScore* solo, unsigned seed) {
  CpPerformance take = {.score = solo, .random = cp_random(seed)};
  const double jitter_s = 0.012;
  cp_perform_rest(&take, (4 + ENTRY) * 60.0 / BPM + 1.5);
  cp_perform(&take, ENTRY, PAUSE, (CpPace){.bpm = 96, .rubato = 0.12, .jitter_s = jitter_s});
  cp_perform_rest(&take, 4);
  cp_perform(&take, PAUSE, INTERLUDE, (CpPace){96, .end_bpm = 124, .jitter_s = jitter_s});
  cp_perform_rest(&take, (RETURN - INTERLUDE) * 60.0 / 112 + 1);
  cp_perform(&take, RETURN, ENDING, (CpPace){116, 84, .rubato = 0.08, .jitter_s = jitter_s});
  cp_perform_rest(&take, 5);
  return take;
}

/// From a passage's reaching a place to the nearest sound of a note there.
static double error_s(const CpDuet* duet, const CpPassage* passage, double quarter,
                      double delay_s) {
  const double true_s = cp_passage_seconds(passage, quarter);
  double least = INFINITY;
  for (size_t i = 0; i < duet->n_strokes; ++i) {
    if (fabs(duet->strokes[i].quarter - quarter) < SAME_QUARTER) {
      least = fmin(least, fabs(duet->strokes[i].seconds + delay_s - true_s));
    }
  }
  return least;
}

static int compare_doubles(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

static void review_timing(const CpDuet* duet, const CpPerformance* take, double delay_s,
                          CpReview* review) {
  double errors_s[ENDING];
  size_t count = 0;
  for (const CpPassage* at = take->passages; at < take->passages + take->n_passages; ++at) {
    for (int quarter = (int)at->from_quarter; quarter < at->to_quarter; ++quarter) {
      errors_s[count++] = error_s(duet, at, quarter, delay_s); // Every style plays on every beat
    }
  }
  qsort(errors_s, count, sizeof *errors_s, compare_doubles);
  review->median_s = errors_s[count / 2];
  for (size_t i = 0; i < count; ++i) {
    review->close_share += (errors_s[i] <= 0.1) / (double)count;
    review->near_share += (errors_s[i] <= 0.3) / (double)count;
  }
}

CpReview cp_recital(CpRecital recital) {
  CpScore* const score = compose(recital.style, recital.seed);
  CpDuet* const duet = cp_room_duet(score, recital.room);
  CpPerformance take = perform(duet->repertoire.solos[0], recital.seed);
  const CpSound soloist = cp_room_render(&take, recital.program, recital.room);
  cp_test_start(duet->engine, 1, 0);
  cp_room_play(duet, &soloist, recital.room);

  CpReview review = {0};
  review_timing(duet, &take, recital.room.delay_s, &review);
  for (const CpStroke* stroke = duet->strokes; stroke < duet->strokes + duet->n_strokes; ++stroke) {
    for (size_t i = 0; i < take.n_passages; ++i) {
      const CpPassage* const passage = &take.passages[i];
      const double past = stroke->quarter - passage->from_quarter;
      if (stroke->seconds < passage->start_s - 0.05 && past > -SAME_QUARTER) {
        review.run_on_s = fmax(review.run_on_s, i == 1 ? past * 60 / BPM : 0);
        review.early_notes += i != 1;
      }
    }
    review.has_played_out |= stroke->quarter > LAST_CHORD - SAME_QUARTER;
  }
  free(soloist.samples);
  cp_performance_clear(&take);
  cp_duet_free(duet);
  cp_score_free(score);
  return review;
}
