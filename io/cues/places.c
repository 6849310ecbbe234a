#include "io/cues/places.h"

#include "base/error.h"
#include "base/search.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double ROUNDING_BEATS = 1e-6;

typedef struct {
  const CpCuePlaces* places;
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

/// The first mark whose text has a key.
typedef struct {
  const CpMarker* mark;
  char key[];
} Name;

static int compare_names(const void* a, const void* b) {
  return strcmp(((const Name*)a)->key, ((const Name*)b)->key);
}

static Name* new_name(const CpMarker* mark) {
  const CpNameKey key = cp_name_key(mark->text);
  Name* const name = malloc(sizeof *name + strlen(key.text) + 1);
  if (name) {
    name->mark = mark;
    memcpy(name->key, key.text, strlen(key.text) + 1);
  }
  return name;
}

static int compare_numbers(const void* a, const void* b) {
  const int left = ((const CpBar*)a)->number;
  const int right = ((const CpBar*)b)->number;
  return (left > right) - (left < right);
}

static int compare_texts(const void* a, const void* b) {
  return strcmp(((const CpMarker*)a)->text, ((const CpMarker*)b)->text);
}

/// Puts an item in the place of its equal, which goes to `later`. Fails if memory runs out.
static bool put_first(const void* item, void** tree, comparison_fn_t compare, const void** later) {
  const void** const first = (const void**)tsearch(item, tree, compare);
  if (first && *first != item) {
    *later = *first;
    *first = item;
  }
  return first;
}

static const void* find_first(const void* key, void* const* tree, comparison_fn_t compare) {
  const void** const first = (const void**)tfind(key, tree, compare);
  return first ? *first : NULL;
}

static bool add_name(CpCuePlaces* places, const CpMarker* mark) {
  Name* const name = new_name(mark);
  Name** const first = name ? (Name**)tsearch(name, &places->names, compare_names) : NULL;
  if (!first || *first != name) {
    free(name);
  }
  return first;
}

static bool make_index(CpCuePlaces* places) {
  const CpScore* const score = places->score;
  const void** const later = (const void**)calloc(score->n_bars + score->n_markers, sizeof *later);
  places->later = later;
  bool is_made = later;
  for (size_t i = score->n_bars; is_made && i-- > 0;) {
    is_made = put_first(&score->bars[i], &places->numbers, compare_numbers, &later[i]);
  }
  for (size_t i = score->n_markers; is_made && i-- > 0;) {
    is_made =
        put_first(&score->markers[i], &places->texts, compare_texts, &later[score->n_bars + i]);
  }
  for (size_t i = 0; is_made && i < score->n_markers; ++i) {
    is_made = add_name(places, &score->markers[i]);
  }
  return is_made;
}

void cp_cue_places_clear(CpCuePlaces* places) {
  cp_tree_forget(places->numbers);
  cp_tree_forget(places->texts);
  tdestroy(places->names, free);
  free((void*)places->later);
  *places = (CpCuePlaces){0};
}

static bool wants_more(const Search* search) {
  return search->line->pass == 0 || search->n_passes < search->line->pass;
}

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
  const CpCuePlaces* const places = search->places;
  const CpScore* const score = places->score;
  const int number = search->line->bar;
  const CpBar* bar = find_first(&(CpBar){.number = number}, &places->numbers, compare_numbers);
  if (!bar) { // The score says which it has
    return cp_score_find_bar(score, number, &(double){0}, search->error);
  }
  Beats all = beats_of(score, bar);
  const double beat = search->line->beat > 0 ? search->line->beat : all.first;
  CpStatus status = CP_OK;
  for (; bar && status == CP_OK && wants_more(search); bar = places->later[bar - score->bars]) {
    const Beats held = beats_of(score, bar);
    all = (Beats){fmin(all.first, held.first), fmax(all.end, held.end)};
    if (beat + ROUNDING_BEATS >= held.first && beat + ROUNDING_BEATS < held.end) {
      status = add_pass(search, bar->quarter + (beat - held.first) * 4 / bar->beat_type);
    }
  }
  if (search->n_passes == 0) {
    return CP_FAIL(search->error, CP_ERR_FORMAT, "bar %d has no beat %g; its beats are %g to %g",
                   number, beat, all.first, fmax(ceil(all.end - ROUNDING_BEATS) - 1, all.first));
  }
  return status;
}

/// The exact text comes before one that is alike, as in cp_score_find_marker().
static const CpMarker* find_first_mark(const CpCuePlaces* places, const char* text) {
  const CpMarker wanted = {.text = text};
  const CpMarker* const exact = find_first(&wanted, &places->texts, compare_texts);
  Name* const name = exact ? NULL : new_name(&wanted);
  const Name* const alike = name ? find_first(name, &places->names, compare_names) : NULL;
  free(name);
  return alike ? alike->mark : exact;
}

static CpStatus find_marks(Search* search) {
  const CpCuePlaces* const places = search->places;
  const CpScore* const score = places->score;
  const CpMarker* mark = find_first_mark(places, search->line->mark);
  if (!mark) {
    const CpStatus status =
        cp_score_find_marker(score, search->line->mark, &(double){0}, search->error);
    return status == CP_OK ? CP_OUT_OF_MEMORY(search->error) : status;
  }
  const void* const* const later = places->later + score->n_bars;
  CpStatus status = CP_OK;
  for (; mark && status == CP_OK && wants_more(search); mark = later[mark - score->markers]) {
    status = add_pass(search, mark->quarter);
  }
  return status;
}

CpStatus cp_cue_places_find(CpCuePlaces* places, const CpCueLine* line, CpOnPlace* on_place,
                            void* context, CpError* error) {
  if (!places->later && !make_index(places)) {
    return CP_OUT_OF_MEMORY(error);
  }
  Search search = {places, line, on_place, context, error, 0};
  CpStatus status = CP_OK;
  if (line->is_at_end) {
    status = add_pass(&search, places->score->end_quarter);
  } else {
    status = line->mark ? find_marks(&search) : find_bars(&search);
  }
  if (status == CP_OK && line->pass > search.n_passes) {
    return CP_FAIL(error, CP_ERR_FORMAT, "there is no pass %d: the score comes here %d time%s",
                   line->pass, search.n_passes, search.n_passes == 1 ? "" : "s");
  }
  return status;
}
