#include "io/cue_places.h"

#include "base/error.h"

#include <math.h>
#include <string.h>

static const double ROUNDING_BEATS = 1e-6;

typedef struct {
  const CpScore* score;
  const CpCueLine* line;
  CpOnPlace* on_place;
  void* context;
  CpError* error;
  int n_passes;
} Search;

/// The beats that a bar holds, from 1. A pickup, or half of a split bar, holds only some.
typedef struct {
  double first, end;
} Beats;

static CpStatus add_pass(Search* search, double quarter) {
  search->n_passes += 1;
  return search->line->pass == 0 || search->line->pass == search->n_passes
             ? search->on_place(search->context, quarter, search->error)
             : CP_OK;
}

static Beats beats_of(const CpScore* score, const CpBar* bar) {
  const double first = 1 + bar->missing_quarters * bar->beat_type / 4;
  const bool is_last = bar + 1 == score->bars + score->n_bars;
  return (Beats){first, is_last ? fmax(bar->beats + 1, first + 1)
                                : first + (bar[1].quarter - bar->quarter) * bar->beat_type / 4};
}

static CpStatus find_bars(Search* search) {
  const CpScore* const score = search->score;
  const CpBar* const end = score->bars + score->n_bars;
  const int number = search->line->bar;
  double quarter = 0;
  CpStatus status = cp_score_find_bar(score, number, &quarter, search->error);
  if (status != CP_OK) {
    return status;
  }
  const CpBar* const first = cp_score_bar_at(score, quarter);
  Beats all = beats_of(score, first);
  const double beat = search->line->beat > 0 ? search->line->beat : all.first;
  for (const CpBar* bar = first; bar < end && status == CP_OK; ++bar) {
    if (bar->number == number) {
      const Beats held = beats_of(score, bar);
      all = (Beats){fmin(all.first, held.first), fmax(all.end, held.end)};
      if (beat + ROUNDING_BEATS >= held.first && beat + ROUNDING_BEATS < held.end) {
        status = add_pass(search, bar->quarter + (beat - held.first) * 4 / bar->beat_type);
      }
    }
  }
  if (search->n_passes == 0) {
    return CP_FAIL(search->error, CP_ERR_FORMAT, "bar %d has no beat %g; its beats are %g to %g",
                   number, beat, all.first, fmax(ceil(all.end - ROUNDING_BEATS) - 1, all.first));
  }
  return status;
}

/// How the score spells the mark that `text` has found at `quarter`, where there may be several.
static const char* spelling(const CpScore* score, const char* text, double quarter) {
  for (size_t i = 0; i < score->n_markers; ++i) {
    const CpScore alone = {.markers = &score->markers[i], .n_markers = 1};
    double found = 0;
    if (alone.markers->quarter == quarter &&
        cp_score_find_marker(&alone, text, &found, NULL) == CP_OK) {
      return alone.markers->text;
    }
  }
  return text;
}

static CpStatus find_marks(Search* search) {
  const CpScore* const score = search->score;
  double quarter = 0;
  CpStatus status = cp_score_find_marker(score, search->line->mark, &quarter, search->error);
  const char* const text = spelling(score, search->line->mark, quarter);
  for (size_t i = 0; i < score->n_markers && status == CP_OK; ++i) {
    if (strcmp(score->markers[i].text, text) == 0) {
      status = add_pass(search, score->markers[i].quarter);
    }
  }
  return status;
}

CpStatus cp_cue_places_find(const CpScore* score, const CpCueLine* line, CpOnPlace* on_place,
                            void* context, CpError* error) {
  Search search = {score, line, on_place, context, error, 0};
  CpStatus status = CP_OK;
  if (line->is_at_end) {
    status = add_pass(&search, score->end_quarter);
  } else {
    status = line->mark ? find_marks(&search) : find_bars(&search);
  }
  if (status == CP_OK && line->pass > search.n_passes) {
    return CP_FAIL(error, CP_ERR_FORMAT, "there is no pass %d: the score comes here %d time%s",
                   line->pass, search.n_passes, search.n_passes == 1 ? "" : "s");
  }
  return status;
}
