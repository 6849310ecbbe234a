#include "offline/exports/report/timing.h"

#include "base/quarters.h"

#include <math.h>

// A note that is late by this much, and by its own length, is a stop rather than rubato.
static const double STOP_S = 1;
static const double LEAST_TIMED_SHARE = 0.4; // Of a bar, for it to have a tempo

static double written_s(const CpScore* score, double from, double to) {
  return cp_score_seconds(score, to) - cp_score_seconds(score, from);
}

static double bar_end(const CpScore* score, const CpBar* bar) {
  return bar + 1 < score->bars + score->n_bars ? bar[1].quarter : score->end_quarter;
}

static const CpPlayedSpan* next_of(const CpTake* take, const CpPlayedSpan* span) {
  const CpTimeMap* const map = take->time_map;
  return span + 1 < map->spans + map->count && span[1].piece == take->piece ? span + 1 : NULL;
}

static double due_s(const CpTake* take, const CpPlayedSpan* span) {
  return written_s(take->solo, span->quarter, span->end_quarter) * span->stretch;
}

static double wait_s(const CpTake* take, const CpPlayedSpan* span) {
  return span[1].seconds - span->seconds - due_s(take, span);
}

/// Whether the score lets the player wait in a span: at a fermata, a caesura or a movement's end.
static bool may_wait(const CpScore* score, const CpPlayedSpan* span) {
  const double from = span->quarter - CP_SAME_QUARTER;
  const double to = span->end_quarter + CP_SAME_QUARTER;
  bool is_free = false;
  for (size_t i = cp_score_find_note(score, cp_score_bar_at(score, span->quarter)->quarter);
       i < cp_score_find_note(score, span->end_quarter); ++i) {
    const CpNote* const note = &score->notes[i];
    is_free |= note->signs & CP_NOTE_FERMATA && note->quarter + note->duration_quarters > from;
  }
  for (const CpDirection* sign = score->directions; sign < score->directions + score->n_directions;
       ++sign) {
    is_free |= sign->kind == CP_CAESURA && sign->quarter > from && sign->quarter < to;
  }
  for (size_t i = 0; i < score->n_movements; ++i) {
    is_free |= score->movements[i] > from && score->movements[i] < to;
  }
  return is_free;
}

static bool is_late(const CpTake* take, const CpPlayedSpan* span) {
  return wait_s(take, span) > fmax(STOP_S, due_s(take, span));
}

/// A score without signs has no fermatas, so there a note that sounds on is taken to have one.
static bool is_held(const CpTake* take, const CpPlayedSpan* span) {
  const CpScore* const score = take->solo;
  const size_t end = cp_score_find_note(score, span->end_quarter - CP_SAME_QUARTER);
  bool sounds_on = false;
  for (size_t i = cp_score_find_note(score, span->quarter - CP_SAME_QUARTER); i < end; ++i) {
    const CpNote* const note = &score->notes[i];
    const double note_end = fmin(note->quarter + note->duration_quarters, span->end_quarter);
    const double rest_s = written_s(score, note_end, span->end_quarter) * span->stretch;
    const double length_s = span[1].seconds - span->seconds;
    const double share = cp_take_evidence_sounding(
        take->evidence, note->pitch + take->findings.semitones, span->seconds, span[1].seconds);
    sounds_on |= (1 - share) * length_s - rest_s < STOP_S;
  }
  return !score->details && sounds_on;
}

/// The note that a tempo is given in: dotted in 6/8, 9/8 and 12/8.
static double beat_quarters(const CpBar* bar) {
  const bool is_compound = bar->beats > 3 && bar->beats % 3 == 0 && bar->beat_type >= 8;
  return (is_compound ? 12.0 : 4.0) / bar->beat_type;
}

typedef struct {
  const CpBar* bar;
  double from_s, to_s;
  double quarters, seconds; ///< What was timed of it
} Visit;

static json_t* describe_visit(const CpScore* score, const Visit* visit) {
  const double from = visit->bar->quarter;
  const double length = bar_end(score, visit->bar) - from;
  const bool is_timed =
      visit->seconds > 0 &&
      visit->quarters >= LEAST_TIMED_SHARE * (length + visit->bar->missing_quarters);
  return json_pack("{sI sf sf sf so* so*}", "bar", (json_int_t)(visit->bar - score->bars),
                   "beat_quarters", beat_quarters(visit->bar), "from_s", visit->from_s, "to_s",
                   visit->to_s, "bpm",
                   json_real(is_timed ? 60 * visit->quarters / visit->seconds : NAN), "written_bpm",
                   json_real(60 * length / written_s(score, from, from + length)));
}

json_t* cp_take_visits(const CpTake* take) {
  const CpTimeMap* const map = take->time_map;
  const CpScore* const score = take->solo;
  json_t* const visits = json_array();
  Visit visit = {0};
  for (const CpPlayedSpan* span = map->spans; span < map->spans + map->count; ++span) {
    const CpPlayedSpan* const next = next_of(take, span);
    const bool is_timed = next && !next->is_first && !is_late(take, span) && !may_wait(score, span);
    for (const CpBar* bar = cp_score_bar_at(score, span->quarter + CP_SAME_QUARTER);
         span->piece == take->piece && bar < score->bars + score->n_bars &&
         bar->quarter < span->end_quarter - CP_SAME_QUARTER;
         ++bar) {
      const double from = fmax(span->quarter, bar->quarter);
      const double to = fmin(span->end_quarter, bar_end(score, bar));
      const double from_s = cp_time_map_seconds(map, span, from);
      if (bar != visit.bar || span->is_first) {
        json_array_append_new(visits, visit.bar ? describe_visit(score, &visit) : NULL);
        visit = (Visit){bar, .from_s = from_s};
      }
      visit.to_s = cp_time_map_seconds(map, span, to);
      visit.quarters += is_timed ? to - from : 0;
      visit.seconds += is_timed ? visit.to_s - from_s : 0;
    }
  }
  json_array_append_new(visits, visit.bar ? describe_visit(score, &visit) : NULL);
  return visits;
}

/// Leaving out rests or a repeat is no skip.
static bool skips_notes(const CpTake* take, double from, double to) {
  const CpScore* const score = take->solo;
  for (const CpShortcut* cut = score->shortcuts; cut < score->shortcuts + score->n_shortcuts;
       ++cut) {
    if (cut->from_quarter < to && cut->to_quarter > from) {
      return false;
    }
  }
  bool skips = false;
  for (size_t i = cp_score_find_note(score, from); i < cp_score_find_note(score, to); ++i) {
    skips |= cp_take_has_note(take, &score->notes[i]);
  }
  return skips;
}

static const char* break_after(const CpTake* take, const CpPlayedSpan* span) {
  if (span[1].quarter <= span->quarter) {
    return "back";
  }
  if (span[1].is_first && skips_notes(take, span->end_quarter, span[1].quarter)) {
    return "skip";
  }
  return is_late(take, span) && !may_wait(take->solo, span) && !is_held(take, span) ? "stop" : NULL;
}

json_t* cp_take_breaks(const CpTake* take) {
  const CpTimeMap* const map = take->time_map;
  json_t* const breaks = json_array();
  for (const CpPlayedSpan* span = map->spans; span < map->spans + map->count; ++span) {
    const char* const kind =
        span->piece == take->piece && next_of(take, span) ? break_after(take, span) : NULL;
    if (kind) {
      json_array_append_new(breaks,
                            json_pack("{ss sf sf sf sf}", "kind", kind, "seconds", span->seconds,
                                      "wait_s", wait_s(take, span), "quarter", span->quarter,
                                      "to_quarter", span[1].quarter));
    }
  }
  return breaks;
}

/// `age` is 1 for the latest take.
static json_t* tempos_of_take(const CpScore* score, const CpRehearsedOnset* onsets, size_t count,
                              int age) {
  json_t* const tempos = json_array();
  size_t i = 0;
  for (const CpBar* bar = score->bars; bar < score->bars + score->n_bars; ++bar) {
    double quarters = 0;
    double seconds = 0;
    for (; i + 1 < count && onsets[i].quarter < bar_end(score, bar) - CP_SAME_QUARTER; ++i) {
      if (onsets[i].n_paces >= age) {
        const double length = onsets[i + 1].quarter - onsets[i].quarter;
        quarters += length;
        seconds += length * onsets[i].paces[onsets[i].n_paces - age];
      }
    }
    json_array_append_new(tempos, seconds > 0 ? json_real(60 * quarters / seconds) : json_null());
  }
  return tempos;
}

json_t* cp_take_earlier_tempos(const CpTake* take) {
  CpRehearsals** const all = take->time_map->repertoire->rehearsals;
  size_t count = 0;
  const CpRehearsedOnset* const onsets =
      all && all[take->piece] ? cp_rehearsals_onsets(all[take->piece], &count) : NULL;
  int n_takes = 0;
  for (size_t i = 0; i < count; ++i) {
    n_takes = onsets[i].n_paces > n_takes ? onsets[i].n_paces : n_takes;
  }
  json_t* const takes = json_array();
  for (int age = n_takes; age > 0; --age) {
    json_array_append_new(takes, tempos_of_take(take->solo, onsets, count, age));
  }
  return takes;
}
