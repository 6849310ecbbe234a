// Places by the names that users give them: each time that the score comes to a bar or mark.
#include "base/error.h"
#include "base/quarters.h"
#include "base/search.h"
#include "collaparte/score.h"
#include "score/text.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

static const double ROUNDING_BEATS = 1e-6;
static const char MARK[] = "mark:"; // For a mark that looks like something else

struct CpPlaceIndex {
  const CpScore* score;
  void *numbers, *texts, *names; ///< Trees for tsearch() of the first bar or mark with each
  const void* later[];           ///< For each bar and then each mark, the next such, or NULL
};

typedef struct {
  const CpPlaceIndex* places;
  double from_quarter, to_quarter; ///< Of the movement
  int pass;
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

static bool add_name(CpPlaceIndex* places, const CpMarker* mark) {
  Name* const name = new_name(mark);
  Name** const first = name ? (Name**)tsearch(name, &places->names, compare_names) : NULL;
  if (!first || *first != name) {
    free(name);
  }
  return first;
}

CpStatus cp_place_index_new(const CpScore* score, CpPlaceIndex** index, CpError* error) {
  CpPlaceIndex* const places =
      calloc(1, sizeof *places + (score->n_bars + score->n_markers) * sizeof(void*));
  *index = NULL;
  if (!places) {
    return CP_OUT_OF_MEMORY(error);
  }
  places->score = score;
  const void** const later = places->later;
  bool is_made = true;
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
  if (!is_made) {
    cp_place_index_free(places);
    return CP_OUT_OF_MEMORY(error);
  }
  *index = places;
  return CP_OK;
}

void cp_place_index_free(CpPlaceIndex* index) {
  if (index) {
    cp_tree_forget(index->numbers);
    cp_tree_forget(index->texts);
    tdestroy(index->names, free);
    free(index);
  }
}

static bool wants_more(const Search* search) {
  return search->pass == 0 || search->n_passes < search->pass;
}

static bool is_within(const Search* search, double quarter) {
  return quarter + CP_SAME_QUARTER >= search->from_quarter &&
         quarter + CP_SAME_QUARTER < search->to_quarter;
}

static CpStatus add_pass(Search* search, double quarter) {
  search->n_passes += 1;
  return search->pass == 0 || search->pass == search->n_passes
             ? search->on_place(search->context, quarter, search->error)
             : CP_OK;
}

static Beats beats_of(const CpScore* score, const CpBar* bar) {
  const double first = 1 + bar->missing_quarters * bar->beat_type / 4;
  const bool is_last = bar + 1 == score->bars + score->n_bars;
  const double quarters = is_last ? score->last_bar_quarters : bar[1].quarter - bar->quarter;
  const double end = first + quarters * bar->beat_type / 4;
  return (Beats){first, is_last ? fmax(end, fmax(bar->beats + 1, first + 1)) : end};
}

/// A `beat` of 0 stands for the bar's first.
static CpStatus find_bars(Search* search, int number, double beat) {
  const CpPlaceIndex* const places = search->places;
  const CpScore* const score = places->score;
  const CpBar* bar = find_first(&(CpBar){.number = number}, &places->numbers, compare_numbers);
  if (!bar) { // The score says which it has
    return cp_score_find_bar(score, number, &(double){0}, search->error);
  }
  Beats all = {INFINITY, 0};
  CpStatus status = CP_OK;
  for (; bar && status == CP_OK && wants_more(search); bar = places->later[bar - score->bars]) {
    if (is_within(search, bar->quarter)) {
      const Beats held = beats_of(score, bar);
      beat = beat > 0 ? beat : held.first;
      all = (Beats){fmin(all.first, held.first), fmax(all.end, held.end)};
      if (beat + ROUNDING_BEATS >= held.first && beat + ROUNDING_BEATS < held.end) {
        status = add_pass(search, bar->quarter + (beat - held.first) * 4 / bar->beat_type);
      }
    }
  }
  if (search->n_passes == 0 && all.end > 0) {
    return CP_FAIL(search->error, CP_ERR_ARGUMENT, "bar %d has no beat %g; its beats are %g to %g",
                   number, beat, all.first, fmax(ceil(all.end - ROUNDING_BEATS) - 1, all.first));
  }
  return status;
}

/// The exact text comes before one that is alike, as in cp_score_find_marker().
static const CpMarker* find_first_mark(const CpPlaceIndex* places, const char* text) {
  const CpMarker wanted = {.text = text};
  const CpMarker* const exact = find_first(&wanted, &places->texts, compare_texts);
  Name* const name = exact ? NULL : new_name(&wanted);
  const Name* const alike = name ? find_first(name, &places->names, compare_names) : NULL;
  free(name);
  return alike ? alike->mark : exact;
}

static CpStatus find_marks(Search* search, const char* text) {
  const CpPlaceIndex* const places = search->places;
  const CpScore* const score = places->score;
  const CpMarker* mark = find_first_mark(places, text);
  if (!mark) {
    const CpStatus status = cp_score_find_marker(score, text, &(double){0}, search->error);
    return status == CP_OK ? CP_OUT_OF_MEMORY(search->error) : status;
  }
  const void* const* const later = places->later + score->n_bars;
  CpStatus status = CP_OK;
  for (; mark && status == CP_OK && wants_more(search); mark = later[mark - score->markers]) {
    status = is_within(search, mark->quarter) ? add_pass(search, mark->quarter) : CP_OK;
  }
  return status;
}

/// With no bar or mark, a movement starts at its first bar, and a later pass at the first bar that
/// the score goes back to.
static CpStatus find_start(Search* search) {
  const CpScore* const score = search->places->score;
  const CpBar* bar = cp_score_bar_at(score, search->from_quarter);
  while (search->pass > 1 && ++bar < score->bars + score->n_bars &&
         is_within(search, bar->quarter)) {
    if (bar->measure < bar[-1].measure + (bar->missing_quarters <= bar[-1].missing_quarters)) {
      return find_bars(search, bar->number, 1 + bar->missing_quarters * bar->beat_type / 4);
    }
  }
  return add_pass(search, search->from_quarter);
}

static bool starts_with(const char* text, const char* prefix) {
  return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

/// The decimal number that is all of a text, or NAN.
static double number_in(const char* text) {
  char* end = NULL;
  const double number = cp_text_to_number(text, &end);
  return end > text && !*end && !text[strspn(text, "0123456789.")] ? number : NAN;
}

static CpStatus find(Search* search, const char* text) {
  const CpScore* const score = search->places->score;
  if (starts_with(text, MARK)) {
    return find_marks(search, text + strlen(MARK));
  }
  char* rest = NULL;
  const long bar = strtol(text, &rest, 10);
  const double beat = *rest == ':' ? number_in(rest + 1) : 0;
  if (rest > text && bar == (int)bar && (!*rest || beat >= 1)) {
    return find_bars(search, (int)bar, beat);
  }
  if (!*text) {
    return find_start(search);
  }
  if (strcasecmp(text, "end") == 0) {
    return add_pass(search, fmin(search->to_quarter, score->end_quarter));
  }
  const bool is_mark = find_first_mark(search->places, text);
  if (!is_mark && *text == 'q' && number_in(text + 1) <= score->end_quarter) {
    return add_pass(search, number_in(text + 1));
  }
  if (is_mark || !isdigit((unsigned char)*text)) {
    return find_marks(search, text);
  }
  char* const printable = cp_text_new(cp_raw_text(text));
  cp_explain(search->error,
             "expected a bar such as 12, a bar and beat such as 12:3, or a mark, not '%s'",
             printable ? printable : "");
  free(printable);
  return CP_ERR_ARGUMENT;
}

CpStatus cp_place_index_find(const CpPlaceIndex* index, const char* text, int movement, int pass,
                             CpOnPlace* on_place, void* context, CpError* error) {
  const CpScore* const score = index->score;
  if (movement < 0 || (size_t)movement > score->n_movements + 1) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "there is no movement %d: the score has %zu", movement,
                   score->n_movements + 1);
  }
  Search search = {index,
                   movement > 1 ? score->movements[movement - 2] : 0,
                   movement && (size_t)movement <= score->n_movements
                       ? score->movements[movement - 1]
                       : INFINITY,
                   pass,
                   on_place,
                   context,
                   error,
                   0};
  const CpStatus status = find(&search, text);
  if (status == CP_OK && search.n_passes == 0) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "that place is not in movement %d", movement);
  }
  if (status == CP_OK && pass > search.n_passes) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "there is no pass %d: the score comes here %d time%s",
                   pass, search.n_passes, search.n_passes == 1 ? "" : "s");
  }
  return status;
}

/// Takes a keyword and the count after it out of a text, with the spaces and commas around them.
static void take_count(char* text, const char* keyword, int* count) {
  static const char gaps[] = " ,";
  for (char* at = text; (at = strcasestr(at, keyword)); ++at) {
    char* end = NULL;
    const long number = strtol(at + strlen(keyword), &end, 10);
    if ((at == text || strchr(gaps, at[-1])) && number >= 1 && number <= INT_MAX &&
        strchr(gaps, *end)) {
      *count = (int)number;
      end += strspn(end, gaps);
      while (!*end && at > text && strchr(gaps, at[-1])) {
        --at;
      }
      memmove(at, end, strlen(end) + 1);
      return;
    }
  }
}

static CpStatus keep(void* kept, double quarter, CpError* error) {
  (void)error;
  *(double*)kept = quarter;
  return CP_OK;
}

/// Takes the counts out of a text until a mark, such as "Verse 2", is left, or until there are
/// none.
static CpStatus find_typed(const CpPlaceIndex* index, char* text, double* quarter, CpError* error) {
  static const char* const keywords[] = {"movement", "pass", "verse"};
  const char* const own = text + (starts_with(text, MARK) ? strlen(MARK) : 0);
  int movement = 0;
  int pass = 1;
  for (size_t i = 0; i < sizeof keywords / sizeof *keywords && !find_first_mark(index, own); ++i) {
    take_count(text, keywords[i], i ? &pass : &movement);
  }
  const char* place = text;
  if (find_first_mark(index, text)) {
    place = strcasecmp(text, "end") == 0 ? "mark:end" : text;
  } else if (starts_with(text, "bar ")) {
    place += strlen("bar ");
  }
  return cp_place_index_find(index, place, movement, pass, keep, quarter, error);
}

CpStatus cp_score_find_place(const CpScore* score, const char* text, double* quarter,
                             CpError* error) {
  CpPlaceIndex* index = NULL;
  char* const copy = strdup(*text ? text : MARK);
  CpStatus status = copy ? cp_place_index_new(score, &index, error) : CP_OUT_OF_MEMORY(error);
  status = status ? status : find_typed(index, copy, quarter, error);
  cp_place_index_free(index);
  free(copy);
  return status;
}
