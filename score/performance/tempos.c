// The tempo of a performance: the written one, times a pace that the directions set.
#include "score/performance/performance.h"

#include <math.h>

enum {
  MAX_LOOK_AHEAD = 64 // Directions, for the end of a ramp
};

/// A rit. or accel. lasts until the next direction or the end, if that is this near. Otherwise it
/// lasts to a bar line at least the short way off, where the tempo returns.
static const double RAMP_REACH_QUARTERS = 16, SHORT_RAMP_QUARTERS = 3;
static const double RAMP_STEP_QUARTERS = 0.25;
/// A caesura's time is spent in the stretch before it, where its notes have been let go.
static const double CAESURA_S = 0.5, CAESURA_QUARTERS = 0.125;

/// The pace goes from `from` to `to` over a ramp, and is `base` after it.
typedef struct {
  double base, from, to;
  double start, end;
} Pace;

static double pace_at(const Pace* pace, double quarter) {
  return quarter < pace->end ? pace->from + (pace->to - pace->from) * (quarter - pace->start) /
                                                (pace->end - pace->start)
                             : pace->base;
}

static double ramp_end(const CpScore* score, const CpDirection* ramp) {
  const size_t n_left = score->n_directions - (size_t)(ramp - score->directions);
  const CpDirection* const end = ramp + (n_left < MAX_LOOK_AHEAD ? n_left : MAX_LOOK_AHEAD);
  const double reach = ramp->quarter + RAMP_REACH_QUARTERS;
  for (const CpDirection* next = ramp + 1; next < end && next->quarter <= reach; ++next) {
    if (next->quarter > ramp->quarter && next->kind != CP_CAESURA) {
      return next->quarter;
    }
  }
  if (score->end_quarter <= reach) {
    return score->end_quarter;
  }
  const CpBar* const bar =
      cp_score_bar_at(score, ramp->quarter + SHORT_RAMP_QUARTERS - 2 * CP_SAME_QUARTER);
  return bar + 1 < score->bars + score->n_bars ? fmin(bar[1].quarter, reach) : reach;
}

static void follow(const CpScore* score, const CpDirection* direction, Pace* pace) {
  const double quarter = direction->quarter;
  const bool is_in_ramp = quarter <= pace->end && quarter > pace->start;
  switch (direction->kind) {
  case CP_TEMPO_MARK:
    // A ramp that starts with the mark goes on.
    *pace = quarter > pace->start ? (Pace){.base = 1}
                                  : (Pace){1, 1, pace->to / pace->base, pace->start, pace->end};
    break;
  case CP_A_TEMPO: // After a rit. within a meno mosso, it means that
    *pace = (Pace){.base = is_in_ramp ? pace->base : 1};
    break;
  case CP_TEMPO_STEP:
    *pace = (Pace){.base = (pace->base > 1) == (direction->ratio > 1) || pace->base == 1
                               ? direction->ratio
                               : 1};
    break;
  case CP_TEMPO_RAMP: // One that is printed again goes on from where it has come to
    *pace =
        (Pace){pace->base, is_in_ramp && quarter == pace->end ? pace->to : pace_at(pace, quarter),
               pace->base * direction->ratio, quarter, ramp_end(score, direction)};
    break;
  case CP_CAESURA:
    break;
  }
}

static const CpDirection* next_caesura(const CpScore* score, const CpDirection* from,
                                       double quarter) {
  const CpDirection* const end = score->directions + score->n_directions;
  while (from < end && (from->kind != CP_CAESURA || from->quarter <= quarter)) {
    ++from;
  }
  return from;
}

static CpStatus add_directed(const CpScore* score, CpScoreBuilder* builder, CpError* error) {
  const CpDirection* direction = score->directions;
  const CpDirection* caesura = direction;
  const CpDirection* const end = direction + score->n_directions;
  Pace pace = {.base = 1, .start = -1, .end = -1};
  CpStatus status = CP_OK;
  size_t tempo = 0;
  for (double quarter = 0; quarter < INFINITY && status == CP_OK;) {
    for (; direction < end && direction->quarter <= quarter; ++direction) {
      follow(score, direction, &pace);
    }
    while (tempo + 1 < score->n_tempos && score->tempos[tempo + 1].quarter <= quarter) {
      ++tempo;
    }
    caesura = next_caesura(score, caesura, quarter);
    const double gap = caesura < end ? caesura->quarter - CAESURA_QUARTERS : INFINITY;
    double next = fmin(direction < end ? direction->quarter : INFINITY,
                       tempo + 1 < score->n_tempos ? score->tempos[tempo + 1].quarter : INFINITY);
    next = fmin(next, quarter < gap ? gap : INFINITY);
    next = fmin(next, quarter < pace.end ? fmin(quarter + RAMP_STEP_QUARTERS, pace.end) : INFINITY);
    double bpm = score->tempos[tempo].bpm * pace_at(&pace, quarter);
    bpm = quarter >= gap ? 60 / (60 / bpm + CAESURA_S / CAESURA_QUARTERS) : bpm;
    if (bpm != builder->tempos[builder->score.n_tempos - 1].bpm) {
      status = cp_builder_add_tempo(builder, quarter, bpm, error);
    }
    quarter = next;
  }
  return status;
}

CpStatus cp_perform_tempos(const CpScore* score, CpScoreBuilder* builder, CpError* error) {
  if (score->n_directions) {
    return add_directed(score, builder, error);
  }
  CpStatus status = CP_OK;
  for (size_t i = 0; i < score->n_tempos && status == CP_OK; ++i) {
    status = cp_builder_add_tempo(builder, score->tempos[i].quarter, score->tempos[i].bpm, error);
  }
  return status;
}
