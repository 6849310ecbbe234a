#include "score/bars.h"

#include "base/grow.h"

#include <math.h>

/// MIDI has no pickups, so notation programs write one as a bar of its own meter, such as 1/4
/// before 3/4. It takes the meter that follows, so that its beats count up to the bar line.
static void mark_pickup(CpBar* bars, size_t n_bars) {
  const double missing_quarters = n_bars > 1 ? cp_bar_quarters(&bars[1]) - bars[1].quarter : 0;
  if (missing_quarters > CP_SAME_QUARTER) {
    bars[0].missing_quarters = missing_quarters;
    bars[0].beats = bars[1].beats;
    bars[0].beat_type = bars[1].beat_type;
    for (size_t i = 0; i < n_bars; ++i) {
      --bars[i].number;
    }
  }
}

CpStatus cp_bars_lay_out(const CpMeter* meters, size_t n_meters, double last_quarter, CpBar** bars,
                         size_t* n_bars, CpError* error) {
  for (size_t i = 0; i < n_meters; ++i) {
    const CpMeter* meter = &meters[i];
    const double next_quarter = i + 1 < n_meters ? meters[i + 1].quarter : INFINITY;
    CpBar bar = {.quarter = meter->quarter, .beats = meter->beats, .beat_type = meter->beat_type};
    while (bar.quarter <= fmin(last_quarter, next_quarter - CP_SAME_QUARTER)) {
      if (*n_bars == CP_MAX_BARS) {
        return CP_FAIL(error, CP_ERR_LIMIT, "more than the limit of %d bars", CP_MAX_BARS);
      }
      bar.measure = (int)*n_bars;
      bar.number = bar.measure + 1;
      if (CP_APPEND(*bars, *n_bars, bar, error) != CP_OK) {
        return CP_ERR_MEMORY;
      }
      bar.quarter += cp_bar_quarters(&bar);
    }
  }
  mark_pickup(*bars, *n_bars);
  return CP_OK;
}
