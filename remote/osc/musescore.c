#include "remote/osc/musescore.h"

#include <math.h>

// The least time between orders, which also hides the clock's brief stop at a jump.
static const double STEP_S = 0.1;
// An error is made up at the pace that would remove it in this time. Shorter is tighter but
// rougher.
static const double HORIZON_S = 0.5;
// It cannot go back, so this far ahead of the clock it stops, until the clock is nearly there.
static const double FAR_AHEAD_S = 1.0;
static const double NEARLY_THERE_S = 0.2;
// It stops by itself at the end, after which the toggle would start it. So it is stopped before.
static const double END_MARGIN_S = 0.1;

enum {
  MIN_PERCENT = 10,
  MAX_PERCENT = 300,
};

CpMuseScore cp_musescore_at(const CpScore* score, double quarter) {
  return (CpMuseScore){
      .score = score, .written_s = cp_score_seconds(score, quarter), .seconds = -INFINITY};
}

CpMuseScoreOrders cp_musescore_steer(CpMuseScore* receiver, const CpPhase* phase, double seconds) {
  const CpScore* const score = receiver->score;
  CpMuseScoreOrders* const orders = &receiver->orders;
  const bool was_playing = orders->playing;
  if (seconds - receiver->seconds < STEP_S) {
    return *orders;
  }
  if (was_playing) {
    receiver->written_s += (seconds - receiver->seconds) * orders->percent / 100;
  }
  const double behind_s = cp_score_seconds(score, phase->quarter) - receiver->written_s;
  const double wanted = phase->bpm / cp_score_bpm(score, phase->quarter) + behind_s / HORIZON_S;
  const double percent = fmin(fmax(round(100 * wanted), MIN_PERCENT), MAX_PERCENT);
  const double left_s = cp_score_seconds(score, score->end_quarter) - receiver->written_s;

  orders->playing = phase->rolling && -behind_s < (was_playing ? FAR_AHEAD_S : NEARLY_THERE_S) &&
                    left_s > END_MARGIN_S + STEP_S * (was_playing ? percent : MAX_PERCENT) / 100;
  if (orders->playing) {
    orders->percent = (int)percent;
  }
  if (orders->playing || was_playing) { // One that has been waiting starts without delay
    receiver->seconds = seconds;
  }
  return *orders;
}
