// Conversions between quarters, bars and seconds.
#include "base/search.h"
#include "score/bars.h"

#include <math.h>

/// The last item whose key is at most `value`, or else the first.
#define FIND(items, count, key, value)                                                             \
  (&(items)[CP_FIRST_ABOVE((items) + 1, (count)-1, key, value)])

CpPlace cp_score_place(const CpScore* score, double quarter) {
  const CpBar* bar = cp_score_bar_at(score, quarter);
  const double length = cp_bar_quarters(bar);
  double offset = quarter - bar->quarter + bar->missing_quarters;
  // Whole bars beyond either end of the score; clamped, so that any input gives a valid int.
  const bool is_last = bar == &score->bars[score->n_bars - 1];
  const double excess = fmax(score->last_bar_quarters + bar->missing_quarters - length, 0);
  const bool is_past = is_last && offset + CP_SAME_QUARTER >= length + excess;
  offset -= is_past ? excess : 0;
  const double extra =
      fmin(fmax(floor((offset + CP_SAME_QUARTER) / length), -1e9), is_past ? 1e9 : 0);
  return (CpPlace){
      .bar = bar->number + (int)extra,
      .beat = 1 + fmax(offset - extra * length, 0) * bar->beat_type / 4,
  };
}

double cp_score_bpm(const CpScore* score, double quarter) {
  return FIND(score->tempos, score->n_tempos, quarter, quarter)->bpm;
}

double cp_score_seconds(const CpScore* score, double quarter) {
  const CpTempo* tempo = FIND(score->tempos, score->n_tempos, quarter, quarter);
  return tempo->seconds + (quarter - tempo->quarter) * 60 / tempo->bpm;
}

double cp_score_quarter(const CpScore* score, double seconds) {
  const CpTempo* tempo = FIND(score->tempos, score->n_tempos, seconds, seconds);
  return tempo->quarter + (seconds - tempo->seconds) * tempo->bpm / 60;
}

const CpBar* cp_score_bar_at(const CpScore* score, double quarter) {
  return FIND(score->bars, score->n_bars, quarter, quarter + CP_SAME_QUARTER);
}

size_t cp_score_find_note(const CpScore* score, double quarter) {
  return CP_FIRST_FROM(score->notes, score->n_notes, quarter, quarter);
}
