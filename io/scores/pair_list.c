#include "io/scores/pair_list.h"

#include "base/error.h"
#include "base/grow.h"
#include "io/scores/pair_line.h"
#include "io/text_file.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
  CpTextFile file;
  CpColumns columns;
  CpOnProblem* on_problem;
  CpPairList* list;
} Reader;

static bool is_file(const char* path) {
  struct stat entry;
  return path && stat(path, &entry) == 0 && S_ISREG(entry.st_mode);
}

/// A dot in "No." or a date starts no extension.
static bool has_path(const char* line) {
  return strchr(line, '/') || fnmatch("*.[[:alpha:]]*", line, 0) == 0;
}

/// Titles and column names come before the first pair, and name no recording.
static bool is_heading(const Reader* reader, const char* line, const char* audio_cell) {
  if (reader->list->count > 0 || has_path(line)) {
    return false;
  }
  char* const path = cp_text_file_resolve(&reader->file, audio_cell);
  const bool is_recording = is_file(path);
  free(path);
  return !is_recording;
}

static bool add_pair(const Reader* reader, const CpCells* cells) {
  CpPairList* const list = reader->list;
  const CpPair pair = {cp_text_file_resolve(&reader->file, cells->texts[0]),
                       cp_text_file_resolve(&reader->file, cells->texts[1]), reader->file.line};
  if (pair.score_path && pair.audio_path &&
      CP_APPEND(list->pairs, list->count, pair, NULL) == CP_OK) {
    return true;
  }
  free(pair.score_path);
  free(pair.audio_path);
  return false;
}

static CpStatus read_line(Reader* reader, const char* line, CpError* error) {
  if (line[strspn(line, "\t;, \"")] == '\0' || line[strspn(line, "\t ")] == '#') {
    return CP_OK;
  }
  CpCells cells;
  const bool is_pair = cp_pair_line_split(line, &reader->columns, &cells);
  if (is_heading(reader, line, is_pair ? cells.texts[1] : "")) {
    cp_pair_line_find_columns(line, &reader->columns);
    return CP_OK;
  }
  if (is_pair) {
    return add_pair(reader, &cells)
               ? CP_OK
               : CP_FAIL(error, CP_ERR_MEMORY, "%s: out of memory", reader->file.path);
  }
  CpError problem;
  cp_explain(&problem,
             "%s:%zu: expected a score and a recording with a tab or comma between them, but found "
             "%s",
             reader->file.path, reader->file.line,
             cells.count < 2
                 ? "one cell"
                 : "more cells; head two columns 'score' and 'recording', or quote the paths");
  reader->on_problem(problem.message);
  reader->list->n_bad_lines += 1;
  return CP_OK;
}

CpStatus cp_pair_list_read(const char* path, CpOnProblem* on_problem, CpPairList* list,
                           CpError* error) {
  *list = (CpPairList){0};
  Reader reader = {.on_problem = on_problem, .list = list};
  CpStatus status = cp_text_file_read(path, CP_MAX_LIST_BYTES, &reader.file, error);
  for (const char* line; status == CP_OK && (line = cp_text_file_next(&reader.file));) {
    status = read_line(&reader, line, error);
  }
  if (status == CP_OK && list->count == 0) {
    status = CP_FAIL(error, CP_ERR_FORMAT, "%s: no line gives a score and a recording", path);
  }
  cp_text_file_clear(&reader.file);
  return status;
}

void cp_pair_list_clear(CpPairList* list) {
  for (size_t i = 0; i < list->count; ++i) {
    free(list->pairs[i].score_path);
    free(list->pairs[i].audio_path);
  }
  free(list->pairs);
  *list = (CpPairList){0};
}
