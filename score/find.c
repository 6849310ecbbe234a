// Parts, staves, markers and bars by the names that a user gives them.
#include "base/error.h"
#include "collaparte/score.h"
#include "score/list.h"
#include "score/text.h"

#include <stdlib.h>

static CpStatus refuse(const char* kind, const char* name, const CpList* list, CpError* error) {
  char* printable = cp_text_new(cp_raw_text(name));
  cp_explain(error, "the score has no %s \"%s\"; %s%s", kind, printable ? printable : "",
             list->length ? "it has " : "it has none", list->text);
  free(printable);
  return CP_ERR_ARGUMENT;
}

/// What a user may name: the parts, and then their staves.
typedef struct {
  const CpStaff* staves;
  const char** names;
  size_t n_parts, count;
} Choices;

typedef struct {
  char text[sizeof "-2147483648.-2147483648"];
} Number;

static Number number_of(const Choices* choices, size_t index) {
  Number number;
  if (index < choices->n_parts) {
    snprintf(number.text, sizeof number.text, "%zu", index + 1);
  } else {
    const CpStaff* const staff = &choices->staves[index - choices->n_parts];
    snprintf(number.text, sizeof number.text, "%d.%d", staff->part + 1, staff->staff);
  }
  return number;
}

/// A number is never a piece of a name, and a part comes before its staves.
static CpStatus choose(const Choices* choices, const char* name, size_t* index, CpError* error) {
  char* end = NULL;
  const long number = strtol(name, &end, 10);
  char plain[CP_MAX_TEXT_BYTES];
  snprintf(plain, sizeof plain, "%ld%s", number, end);
  for (*index = 0; *index < choices->count; ++*index) {
    if (strcmp(number_of(choices, *index).text, plain) == 0) {
      return CP_OK;
    }
  }
  const bool is_number = !name[strspn(name, "0123456789.")];
  const size_t counts[] = {choices->n_parts, choices->count};
  for (size_t i = 0; i < sizeof counts / sizeof *counts; ++i) {
    const CpStatus status = cp_name_find("part", name, choices->names, counts[i], index, error);
    if (*index < counts[i] && (!is_number || strcmp(choices->names[*index], name) == 0)) {
      return status;
    }
  }
  *index = choices->count;
  CpList list = {0};
  for (size_t i = 0; i < choices->count; ++i) {
    cp_list_add(&list, *choices->names[i] ? "%s \"%s\"" : "%s%s", number_of(choices, i).text,
                choices->names[i]);
  }
  return refuse("part", name, &list, error);
}

static CpStatus find_among(const CpScore* score, const CpStaff* staves, size_t n_staves,
                           const char* name, size_t* index, CpError* error) {
  const size_t count = score->n_parts + n_staves;
  const Choices choices = {staves, (const char**)calloc(count + 1, sizeof(char*)), score->n_parts,
                           count};
  if (!choices.names) {
    return CP_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < count; ++i) {
    choices.names[i] = i < score->n_parts ? score->parts[i].name : staves[i - score->n_parts].name;
  }
  const CpStatus status = choose(&choices, name, index, error);
  free((void*)choices.names);
  return status;
}

CpStatus cp_score_find_part(const CpScore* score, const char* name, int* part, CpError* error) {
  size_t index = 0;
  const CpStatus status = find_among(score, NULL, 0, name, &index, error);
  *part = status == CP_OK ? (int)index : *part;
  return status;
}

CpStatus cp_score_find_staff(const CpScore* score, const char* name, int* part, int* staff,
                             CpError* error) {
  CpStaff* staves = NULL;
  size_t n_staves = 0;
  size_t index = 0;
  CpStatus status = cp_score_list_staves(score, &staves, &n_staves, error);
  status = status ? status : find_among(score, staves, n_staves, name, &index, error);
  *part = index < score->n_parts ? (int)index : -1;
  *staff = 0;
  if (index >= score->n_parts && index - score->n_parts < n_staves) {
    *part = staves[index - score->n_parts].part;
    *staff = staves[index - score->n_parts].staff;
  }
  free(staves);
  return status;
}

CpStatus cp_score_find_marker(const CpScore* score, const char* text, double* quarter,
                              CpError* error) {
  const CpNameKey key = cp_name_key(text);
  for (int is_exact = 1; is_exact >= 0; --is_exact) {
    for (size_t i = 0; i < score->n_markers; ++i) {
      const char* const own = score->markers[i].text;
      if (is_exact ? strcmp(own, text) == 0 : strcmp(cp_name_key(own).text, key.text) == 0) {
        *quarter = score->markers[i].quarter;
        return CP_OK;
      }
    }
  }
  CpList list = {0};
  for (size_t i = 0; i < score->n_markers && !list.is_full; ++i) {
    char quoted[CP_MAX_TEXT_BYTES + sizeof "\"\""];
    snprintf(quoted, sizeof quoted, "\"%s\"", score->markers[i].text);
    if (!strstr(list.text, quoted)) { // A repeat brings its marks again
      cp_list_add(&list, "%s", quoted);
    }
  }
  return refuse("mark", text, &list, error);
}

CpStatus cp_score_find_bar(const CpScore* score, int number, double* quarter, CpError* error) {
  for (size_t i = 0; i < score->n_bars; ++i) {
    if (score->bars[i].number == number) {
      *quarter = score->bars[i].quarter;
      return CP_OK;
    }
  }
  if (!error) {
    return CP_ERR_ARGUMENT;
  }
  int* numbers = calloc(score->n_bars + 1, sizeof *numbers);
  if (!numbers) {
    return CP_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < score->n_bars; ++i) {
    numbers[i] = score->bars[i].number;
  }
  CpList list = {0};
  cp_list_add_numbers(&list, numbers, score->n_bars);
  free(numbers);
  return CP_FAIL(error, CP_ERR_ARGUMENT, "the score has no bar %d; its bars are %s", number,
                 list.text);
}
