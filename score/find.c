// Parts, markers and bars by the names that a user gives them.
#include "base/error.h"
#include "collaparte/score.h"
#include "score/text.h"

#include <stdlib.h>

enum {
  LIST_BYTES = 600, // Leaves room in an error for what callers put before it
  ITEM_BYTES = CP_MAX_TEXT_BYTES + 32,
};

/// Whole items with commas between them, and an ellipsis for those that do not fit.
typedef struct {
  char text[LIST_BYTES + sizeof ", ..."];
  size_t length;
  bool is_full;
} List;

__attribute__((format(printf, 2, 3))) static void add(List* list, const char* format, ...) {
  if (list->is_full) {
    return;
  }
  char item[ITEM_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(item, sizeof item, format, arguments);
  va_end(arguments);
  list->is_full = list->length + strlen(", ") + strlen(item) > LIST_BYTES;
  list->length += (size_t)snprintf(list->text + list->length, sizeof list->text - list->length,
                                   "%s%s", list->length ? ", " : "", list->is_full ? "..." : item);
}

static CpStatus refuse(const char* kind, const char* name, const List* list, CpError* error) {
  char* printable = cp_text_new(cp_raw_text(name));
  cp_explain(error, "the score has no %s \"%s\"; %s%s", kind, printable ? printable : "",
             list->length ? "it has " : "it has none", list->text);
  free(printable);
  return CP_ERR_ARGUMENT;
}

static bool matches(const char* own, const char* name, const CpNameKey* key) {
  return key ? strcmp(cp_name_key(own).text, key->text) == 0 : strcmp(own, name) == 0;
}

CpStatus cp_score_find_part(const CpScore* score, const char* name, int* part, CpError* error) {
  char* end = NULL;
  const long number = strtol(name, &end, 10);
  if (!*end && number >= 1 && (size_t)number <= score->n_parts) {
    *part = (int)number - 1;
    return CP_OK;
  }
  const CpNameKey key = cp_name_key(name);
  for (int is_exact = 1; is_exact >= 0; --is_exact) {
    for (size_t i = 0; i < score->n_parts; ++i) {
      const char* own = score->parts[i].name;
      if (*own && matches(own, name, is_exact ? NULL : &key)) {
        *part = (int)i;
        return CP_OK;
      }
    }
  }
  List list = {0};
  for (size_t i = 0; i < score->n_parts; ++i) {
    const char* own = score->parts[i].name;
    add(&list, *own ? "%zu \"%s\"" : "%zu%s", i + 1, own);
  }
  return refuse("part", name, &list, error);
}

static CpStatus refuse_marker(const CpScore* score, const char* text, CpError* error) {
  List list = {0};
  for (size_t i = 0; i < score->n_markers && !list.is_full; ++i) {
    char quoted[ITEM_BYTES];
    snprintf(quoted, sizeof quoted, "\"%s\"", score->markers[i].text);
    if (!strstr(list.text, quoted)) { // A repeat brings its marks again
      add(&list, "%s", quoted);
    }
  }
  return refuse("mark", text, &list, error);
}

CpStatus cp_score_find_marker(const CpScore* score, const char* text, double* quarter,
                              CpError* error) {
  const CpNameKey key = cp_name_key(text);
  for (int is_exact = 1; is_exact >= 0; --is_exact) {
    for (size_t i = 0; i < score->n_markers; ++i) {
      const CpMarker* marker = &score->markers[i];
      if (matches(marker->text, text, is_exact ? NULL : &key)) {
        *quarter = marker->quarter;
        return CP_OK;
      }
    }
  }
  return refuse_marker(score, text, error);
}

static int compare_numbers(const void* first, const void* second) {
  const int a = *(const int*)first;
  const int b = *(const int*)second;
  return (a > b) - (a < b);
}

/// Printed numbers come again in a repeat, and may have gaps.
static CpStatus refuse_bar(const CpScore* score, int number, CpError* error) {
  int* numbers = calloc(score->n_bars + 1, sizeof *numbers);
  if (!numbers) {
    return CP_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < score->n_bars; ++i) {
    numbers[i] = score->bars[i].number;
  }
  qsort(numbers, score->n_bars, sizeof *numbers, compare_numbers);
  List list = {0};
  for (size_t first = 0, i = 0; i < score->n_bars; ++i) {
    if (i + 1 < score->n_bars && numbers[i + 1] <= numbers[i] + 1) {
      continue;
    }
    if (numbers[first] == numbers[i]) {
      add(&list, "%d", numbers[i]);
    } else {
      add(&list, "%d to %d", numbers[first], numbers[i]);
    }
    first = i + 1;
  }
  free(numbers);
  return CP_FAIL(error, CP_ERR_ARGUMENT, "the score has no bar %d; its bars are %s", number,
                 list.text);
}

CpStatus cp_score_find_bar(const CpScore* score, int number, double* quarter, CpError* error) {
  for (size_t i = 0; i < score->n_bars; ++i) {
    if (score->bars[i].number == number) {
      *quarter = score->bars[i].quarter;
      return CP_OK;
    }
  }
  return refuse_bar(score, number, error);
}
