#include "io/scores/pair_line.h"

#include <string.h>

/// Those that file names hold least often come first.
static const char SEPARATORS[] = "\t;, ";

/// Takes a cell of CSV without its quotes or the spaces around it, and returns where the next is.
static const char* read_cell(const char* at, char separator, char cell[PATH_MAX]) {
  at += strspn(at, " ");
  bool in_quotes = *at == '"';
  size_t size = 0;
  size_t n_kept = 0;
  for (at += in_quotes; *at && (in_quotes || *at != separator); ++at) {
    if (in_quotes && *at == '"' && at[1] != '"') {
      in_quotes = false;
    } else if (size + 1 < PATH_MAX) {
      at += in_quotes && *at == '"';
      cell[size++] = *at;
      n_kept = in_quotes || !strchr(" \t", *at) ? size : n_kept;
    }
  }
  cell[n_kept] = '\0';
  return at + (*at != '\0');
}

static bool has_unquoted(const char* line, char separator) {
  bool in_quotes = false;
  for (const char* at = line; *at; ++at) {
    if (*at == '"') {
      in_quotes = !in_quotes && (at == line || at[-1] == '"' || strchr(SEPARATORS, at[-1]));
    } else if (*at == separator && !in_quotes) {
      return true;
    }
  }
  return false;
}

static bool starts_with(const char* text, const char* word) {
  return strncasecmp(text, word, strlen(word)) == 0;
}

void cp_pair_line_find_columns(const char* line, CpColumns* columns) {
  // Spaces do not make columns, since they are also within names.
  for (const char* separator = SEPARATORS; *separator != ' '; ++separator) {
    CpColumns found = {.separator = *separator};
    const char* at = line;
    for (size_t column = 1; *at; ++column) {
      char cell[PATH_MAX];
      at = read_cell(at, *separator, cell);
      if (!found.score && starts_with(cell, "score")) {
        found.score = column;
      } else if (!found.audio && (starts_with(cell, "recording") || starts_with(cell, "audio"))) {
        found.audio = column;
      }
    }
    if (found.score && found.audio) {
      *columns = found;
      return;
    }
  }
}

static void take_columns(const char* line, const CpColumns* columns, CpCells* cells) {
  char other[PATH_MAX];
  cells->count = 0;
  for (size_t column = 1; *line; ++column) {
    const bool is_wanted = column == columns->score || column == columns->audio;
    char* const cell = is_wanted ? cells->texts[column == columns->audio] : other;
    line = read_cell(line, columns->separator, cell);
    cells->count += is_wanted && *cell;
  }
}

static void take_all(const char* line, char separator, CpCells* cells) {
  char surplus[PATH_MAX];
  for (cells->count = 0; *line;) {
    char* const cell = cells->count < 2 ? cells->texts[cells->count] : surplus;
    line = read_cell(line, separator, cell);
    cells->count += *cell != '\0';
  }
}

bool cp_pair_line_split(const char* line, const CpColumns* columns, CpCells* cells) {
  take_columns(line, columns, cells);
  for (const char* separator = SEPARATORS; *separator && cells->count < 2; ++separator) {
    if (has_unquoted(line, *separator)) {
      take_all(line, *separator, cells);
    }
  }
  return cells->count == 2;
}
