#include "offline/exports/time_map.h"

#include "base/grow.h"
#include "base/quarters.h"
#include "base/search.h"

#include <math.h>

static const double SECOND_THOUGHT_S = 0.5; // An onset that is taken back this soon was not played
static const double SKIP_S = 0.5;           // Moving on by more than was due, plus this, is a jump
static const double NEWS_S = 0.2;           // By this age, confidence has caught up with an onset
static const double LEAST_CONFIDENCE =
    0.25;                              // Of a passage. Other music has less, and twins have more
static const double OPENING_S = 4;     // By this age, a passage's tempo is the player's own
static const double LEAST_ROOM = 0.85; // A lead-in is hurried to fit in this share of its time

static double written_s(const CpScore* score, double from, double to) {
  return cp_score_seconds(score, to) - cp_score_seconds(score, from);
}

static bool goes_on(const CpScore* score, const CpPlayedSpan* last, const CpPlayedSpan* next) {
  const double skipped_s = written_s(score, last->end_quarter, next->quarter) * last->stretch;
  return next->piece == last->piece && next->quarter > last->quarter &&
         skipped_s < (last->has_halted ? 0 : next->seconds - last->seconds) + SKIP_S;
}

bool cp_time_map_add(CpTimeMap* time_map, const CpEstimate* estimate, double heard_s) {
  if (estimate->state == CP_WAITING) {
    return true;
  }
  const CpScore* const score = time_map->repertoire->scores[estimate->piece];
  CpPlayedSpan next = {.piece = estimate->piece,
                       .quarter = estimate->onset_quarter,
                       .end_quarter = estimate->next_quarter,
                       .seconds = fmax(heard_s - estimate->onset_age_s, 0),
                       .confidence = estimate->confidence,
                       .stretch = cp_score_bpm(score, estimate->quarter) / estimate->bpm};
  CpPlayedSpan* last = NULL;
  for (; time_map->count > 0; --time_map->count, last = NULL) {
    last = &time_map->spans[time_map->count - 1];
    if (last->piece != next.piece || last->quarter <= next.quarter ||
        last->seconds < heard_s - SECOND_THOUGHT_S || last->is_first ||
        written_s(score, next.quarter, last->quarter) * next.stretch > 2 * SECOND_THOUGHT_S) {
      break;
    }
  }
  if (last && last->piece == next.piece && last->quarter == next.quarter) {
    last->has_halted |= estimate->state != CP_FOLLOWING;
    if (estimate->onset_age_s < NEWS_S) {
      last->confidence = fmax(last->confidence, estimate->confidence);
    }
    return true;
  }
  next.is_first = !last || !goes_on(score, last, &next);
  next.seconds = last ? fmax(next.seconds, last->seconds) : next.seconds;
  return CP_APPEND(time_map->spans, time_map->count, next, NULL) == CP_OK;
}

static void settle_ends(CpTimeMap* time_map, double length_s) {
  for (size_t i = 0; i < time_map->count; ++i) {
    CpPlayedSpan* const span = &time_map->spans[i];
    const CpScore* const score = time_map->repertoire->scores[span->piece];
    const bool is_last = i + 1 == time_map->count || span[1].is_first;
    const double next_s = i + 1 < time_map->count ? span[1].seconds : fmax(length_s, span->seconds);
    span->end_quarter = is_last ? span->end_quarter : span[1].quarter;
    const double due_s =
        span->seconds + written_s(score, span->quarter, span->end_quarter) * span->stretch;
    span->end_seconds = is_last || span->has_halted ? fmin(due_s, next_s) : next_s;
    if (is_last && due_s > next_s + SKIP_S) { // It was cut short
      const double played_s = (next_s - span->seconds) / span->stretch;
      span->end_quarter =
          cp_score_quarter(score, cp_score_seconds(score, span->quarter) + played_s);
    }
    span->end_quarter = fmax(span->end_quarter, span->quarter + 1e3 * CP_SAME_QUARTER);
  }
}

static bool is_believable(const CpPlayedSpan* passage, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; ++i) {
    sum += passage[i].confidence;
  }
  return sum >= LEAST_CONFIDENCE * (double)count;
}

/// The player's rests before a passage: those of its first bar, or the other parts' introduction.
/// They start on the earliest bar line for which there was time. Returns whether there is one.
static bool find_lead_in(const CpRepertoire* repertoire, const CpPlayedSpan* passage, size_t count,
                         double earliest_s, CpPlayedSpan* lead_in) {
  const CpScore* const score = repertoire->scores[passage->piece];
  const CpScore* const solo = repertoire->followed ? repertoire->solos[passage->piece] : score;
  const CpBar* const own_bar = cp_score_bar_at(score, passage->quarter);
  const size_t entry = cp_score_find_note(solo, passage->quarter);
  if (cp_score_find_note(solo, own_bar->quarter) != entry) {
    return false;
  }
  const size_t n_opening = CP_FIRST_ABOVE(passage, count, seconds, passage->seconds + OPENING_S);
  *lead_in = (CpPlayedSpan){.piece = passage->piece,
                            .end_quarter = passage->quarter,
                            .end_seconds = passage->seconds,
                            .stretch = passage[n_opening - 1].stretch,
                            .is_first = true};
  for (const CpBar* bar = entry == 0 && solo != score ? score->bars : own_bar;
       bar <= own_bar && bar->quarter < passage->quarter - CP_SAME_QUARTER; ++bar) {
    const double length_s = written_s(score, bar->quarter, passage->quarter) * lead_in->stretch;
    if (passage->seconds - earliest_s >= LEAST_ROOM * length_s) {
      lead_in->quarter = bar->quarter;
      lead_in->seconds = fmax(passage->seconds - length_s, earliest_s);
      return true;
    }
  }
  return false;
}

static void add_passage(CpTimeMap* time_map, const CpPlayedSpan* passage, size_t count) {
  CpPlayedSpan* next = &time_map->spans[time_map->count];
  const double earliest_s = time_map->count ? next[-1].end_seconds : 0;
  const bool has_lead_in = find_lead_in(time_map->repertoire, passage, count, earliest_s, next);
  next += has_lead_in;
  memcpy(next, passage, count * sizeof *passage);
  next->is_first = !has_lead_in;
  time_map->count += has_lead_in + count;
}

bool cp_time_map_close(CpTimeMap* time_map, double length_s) {
  settle_ends(time_map, length_s);
  const CpTimeMap heard = *time_map;
  time_map->spans = calloc(2 * heard.count + 1, sizeof *time_map->spans);
  time_map->count = 0;
  for (size_t first = 0, end = 1; time_map->spans && end <= heard.count; ++end) {
    if (end == heard.count || heard.spans[end].is_first) {
      if (is_believable(&heard.spans[first], end - first)) {
        add_passage(time_map, &heard.spans[first], end - first);
      }
      first = end;
    }
  }
  free(heard.spans);
  return time_map->spans;
}

double cp_time_map_seconds(const CpTimeMap* time_map, const CpPlayedSpan* span, double quarter) {
  const CpScore* const score = time_map->repertoire->scores[span->piece];
  const double share = written_s(score, span->quarter, fmax(quarter, span->quarter)) /
                       written_s(score, span->quarter, span->end_quarter);
  return span->seconds + share * (span->end_seconds - span->seconds);
}

void cp_time_map_beats(const CpTimeMap* time_map, void (*visit)(void* context, const CpBeat* beat),
                       void* context) {
  for (const CpPlayedSpan* span = time_map->spans; span < time_map->spans + time_map->count;
       ++span) {
    const CpScore* const score = time_map->repertoire->scores[span->piece];
    const CpBar* const last_bar = &score->bars[score->n_bars - 1];
    const double from = span->quarter - CP_SAME_QUARTER;
    const double until = span->end_quarter - CP_SAME_QUARTER;
    for (const CpBar* bar = cp_score_bar_at(score, span->quarter);
         bar <= last_bar && bar->quarter < until; ++bar) {
      const double length = 4.0 / bar->beat_type;
      const double origin = bar->quarter - bar->missing_quarters;
      const double end = bar < last_bar ? fmin(bar[1].quarter - CP_SAME_QUARTER, until) : until;
      int beat =
          (int)floor((fmax(span->quarter, bar->quarter) - origin + CP_SAME_QUARTER) / length);
      for (double quarter; (quarter = fmax(origin + beat * length, bar->quarter)) < end; ++beat) {
        if (quarter >= from) {
          visit(context, &(CpBeat){span->piece, cp_time_map_seconds(time_map, span, quarter),
                                   bar->number, beat + 1, quarter < bar->quarter + CP_SAME_QUARTER,
                                   quarter < origin + beat * length + CP_SAME_QUARTER});
        }
      }
    }
  }
}
