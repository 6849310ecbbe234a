// A place in the score as JACK transport gives it. Real-time safe.
#ifndef COLLAPARTE_JACK_CLIENT_BBT_H
#define COLLAPARTE_JACK_CLIENT_BBT_H

#include "collaparte/score.h"

#include <jack/types.h>

/// Clients disagree on what `beats_per_minute` counts where the beat is not a quarter.
typedef enum {
  CP_BPM_IN_QUARTERS,
  CP_BPM_IN_BEATS,
} CpBpmUnit;

/// Counts bars as a sequencer does: from 1, a pickup too, and straight on through repeats. It
/// starts as `{.score = score}`, and remembers the last bar so that rolling on costs little.
typedef struct {
  const CpScore* score;
  size_t index;    ///< Of the score's bar
  int bars_before; ///< As counted
} CpBarCounter;

/// Fills in bar, beat, tick, meter and tempo. `bpm` is in quarters.
void cp_bbt_describe(CpBarCounter* counter, double quarter, double bpm, CpBpmUnit unit,
                     jack_position_t* position);

/// The transport's frame for a place: its time at the written tempo, from the first downbeat.
jack_nframes_t cp_bbt_frame(const CpScore* score, double quarter, double sample_rate);

#endif
