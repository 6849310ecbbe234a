#include "jack_client/bbt.h"

#include <math.h>

enum {
  TICKS_PER_BEAT = 1920,
};

// Hydrogen discards a position whose tempo is outside these.
static const double MIN_BPM = 10;
static const double MAX_BPM = 400;

// Keeps a place that lies on a tick from being rounded down to the one before.
static const double NUDGE_QUARTERS = 1e-6;

/// Before a pickup this lies earlier than the bar's own content.
static double downbeat(const CpBar* bar) {
  return bar->quarter - bar->missing_quarters;
}

/// How many bars of its meter it takes to reach a place from a bar's downbeat.
static double bars_to(const CpBar* bar, double quarter) {
  return (quarter - downbeat(bar)) * bar->beat_type / (4 * bar->beats);
}

/// A bar that is split by a repeat sign counts once, and an overlong one as often as it needs.
static const CpBar* count_to(CpBarCounter* counter, double quarter) {
  const CpScore* const score = counter->score;
  if (quarter < score->bars[counter->index].quarter) {
    *counter = (CpBarCounter){.score = score};
  }
  const CpBar* bar = &score->bars[counter->index];
  for (; counter->index + 1 < score->n_bars && bar[1].quarter <= quarter; ++counter->index, ++bar) {
    counter->bars_before += (int)fmax(ceil(bars_to(bar, downbeat(&bar[1]) - NUDGE_QUARTERS)), 0);
  }
  return bar;
}

void cp_bbt_describe(CpBarCounter* counter, double quarter, double bpm, CpBpmUnit unit,
                     jack_position_t* position) {
  const CpBar* const bar = count_to(counter, quarter + NUDGE_QUARTERS);
  const double beats_per_quarter = bar->beat_type / 4.0;
  const double ticks_per_quarter = beats_per_quarter * TICKS_PER_BEAT;
  const int64_t ticks_per_bar = (int64_t)bar->beats * TICKS_PER_BEAT;
  // All three fields come from this one count, so that their carries agree.
  const int64_t ticks =
      (int64_t)(fmax(quarter + NUDGE_QUARTERS - downbeat(bar), 0) * ticks_per_quarter);
  const int64_t whole_bars = ticks / ticks_per_bar;

  position->valid = JackPositionBBT;
  position->bar = 1 + counter->bars_before + (int32_t)whole_bars;
  position->beat = 1 + (int32_t)(ticks % ticks_per_bar / TICKS_PER_BEAT);
  position->tick = (int32_t)(ticks % TICKS_PER_BEAT);
  position->bar_start_tick = (downbeat(bar) - downbeat(counter->score->bars)) * ticks_per_quarter +
                             (double)(whole_bars * ticks_per_bar);
  position->beats_per_bar = (float)bar->beats;
  position->beat_type = (float)bar->beat_type;
  position->ticks_per_beat = TICKS_PER_BEAT;
  position->beats_per_minute =
      fmin(fmax(bpm, MIN_BPM), MAX_BPM) * (unit == CP_BPM_IN_BEATS ? beats_per_quarter : 1);
}

jack_nframes_t cp_bbt_frame(const CpScore* score, double quarter, double sample_rate) {
  const double seconds =
      cp_score_seconds(score, quarter) - cp_score_seconds(score, downbeat(score->bars));
  return (jack_nframes_t)fmin(fmax(round(seconds * sample_rate), 0), UINT32_MAX);
}
