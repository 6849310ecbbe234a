// Synthetic scores of a given size, and synthetic recordings of them.
#ifndef COLLAPARTE_BENCH_SPEED_MUSIC_H
#define COLLAPARTE_BENCH_SPEED_MUSIC_H

#include "tests/support/sound.h"

/// Where the player is at the end of a hop.
typedef struct {
  bool is_judged; ///< False in rests, and while a follower may still be searching
  size_t piece;
  double quarter;
  double bpm;
} CpTruth;

typedef struct {
  CpSound sound;
  CpTruth* truths; ///< One for each hop
  size_t n_hops;
} CpRecording;

/// A stretch that is played without a break.
typedef struct {
  size_t piece;
  double from; ///< As a share of the piece
  double seconds;
} CpExcerpt;

/// A tune and a bass with exactly `n_events` onsets. Each seed gives another piece.
CpScore* cp_compose(size_t n_events, double seconds, unsigned seed);

/// Plays the excerpts one after another at 48 kHz, with rubato, after half a second of room noise.
CpRecording cp_record(const CpScore* const* scores, const CpExcerpt* excerpts, size_t n_excerpts,
                      unsigned seed);

void cp_recording_clear(CpRecording* recording);

#endif
