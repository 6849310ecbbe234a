// Synthetic performances of a score: which notes sound when, and where the player truly is.
//
//     CpPerformance take = {.score = score, .random = cp_random(1)};
//     cp_perform_rest(&take, 1.0);
//     cp_perform(&take, 0, 16, (CpPace){.bpm = 100, .rubato = 0.15});
//     cp_perform(&take, 8, 24, (CpPace){.bpm = 100, .end_bpm = 60}); // Passage 1, after a jump
//     CpSound sound = cp_sound_render(&take, (CpTone){.sample_rate = 44100});
#ifndef COLLAPARTE_TESTS_SUPPORT_PERFORMANCE_H
#define COLLAPARTE_TESTS_SUPPORT_PERFORMANCE_H

#include "collaparte/score.h"
#include "tests/support/random.h"

/// A tempo curve. All but `bpm` may be 0.
typedef struct {
  double bpm;
  double end_bpm;         ///< The tempo moves evenly to this by the passage's end
  double rubato;          ///< How far the tempo swells and sinks, as a fraction of it
  double phrase_quarters; ///< The length of one swell; 8 by default
  double jitter_s;        ///< The spread of each note about its true time
} CpPace;

typedef struct {
  double start_s, end_s;
  int pitch;
  double loudness; ///< About 1
} CpPlayedNote;

typedef struct {
  double from_quarter, to_quarter;
  double start_s, end_s;
  CpPace pace;
} CpPassage;

/// Set the first two fields. Tests may alter the notes, to make mistakes or hold a pedal.
typedef struct {
  const CpScore* score;
  CpRandom random;
  double seconds; ///< The length so far
  CpPlayedNote* notes;
  size_t n_notes;
  CpPassage* passages;
  size_t n_passages;
} CpPerformance;

/// Frees the notes and passages.
void cp_performance_clear(CpPerformance* performance);

/// Adds a passage: the notes that start from `from_quarter` and before `to_quarter`.
void cp_perform(CpPerformance* performance, double from_quarter, double to_quarter, CpPace pace);

/// Adds a time in which nothing is played.
void cp_perform_rest(CpPerformance* performance, double seconds);

/// When a passage truly reaches `quarter`.
double cp_passage_seconds(const CpPassage* passage, double quarter);

/// Where a passage truly is at a time; before or after it, at its start or end.
double cp_passage_quarter(const CpPassage* passage, double seconds);

/// The true tempo at a place.
double cp_passage_bpm(const CpPassage* passage, double quarter);

#endif
