#include "io/pair_list.h"

#include "base/error.h"
#include "io/pair_line.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

typedef struct {
  const char* path;
  int folder_bytes; ///< How much of `path` goes before a relative one
  size_t line;
  CpColumns columns;
  CpOnProblem* on_problem;
  CpPairList* list;
} Reader;

/// Returns a path to be freed, or NULL if memory ran out.
static char* resolve(const Reader* reader, const char* cell) {
  char* path = NULL;
  const int folder_bytes = *cell == '/' ? 0 : reader->folder_bytes;
  return asprintf(&path, "%.*s%s", folder_bytes, reader->path, cell) < 0 ? NULL : path;
}

static bool is_file(const char* path) {
  struct stat entry;
  return path && stat(path, &entry) == 0 && S_ISREG(entry.st_mode);
}

/// Titles and column names come before the first pair, and name no recording.
static bool is_heading(const Reader* reader, const char* line, const char* audio_cell) {
  if (reader->list->count > 0 || strpbrk(line, "./")) {
    return false;
  }
  char* const path = resolve(reader, audio_cell);
  const bool is_recording = is_file(path);
  free(path);
  return !is_recording;
}

static bool add_pair(const Reader* reader, const CpCells* cells) {
  CpPairList* const list = reader->list;
  if (list->count == list->room) {
    CpPair* const pairs = reallocarray(list->pairs, 2 * list->room + 1, sizeof *pairs);
    if (!pairs) {
      return false;
    }
    list->pairs = pairs;
    list->room = 2 * list->room + 1;
  }
  CpPair* const pair = &list->pairs[list->count++];
  *pair =
      (CpPair){resolve(reader, cells->texts[0]), resolve(reader, cells->texts[1]), reader->line};
  return pair->score_path && pair->audio_path;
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
               : CP_FAIL(error, CP_ERR_MEMORY, "%s: out of memory", reader->path);
  }
  CpError problem;
  cp_explain(&problem,
             "%s:%zu: expected a score and a recording with a tab or comma between them, but found "
             "%s",
             reader->path, reader->line,
             cells.count < 2
                 ? "one cell"
                 : "more cells; head two columns 'score' and 'recording', or quote the paths");
  reader->on_problem(problem.message);
  reader->list->n_bad_lines += 1;
  return CP_OK;
}

static CpStatus read_lines(Reader* reader, char* text, CpError* error) {
  if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
    text += strlen(BYTE_ORDER_MARK);
  }
  CpStatus status = CP_OK;
  for (reader->line = 1; *text && status == CP_OK; ++reader->line) {
    char* const end = text + strcspn(text, "\r\n");
    char* const next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
    *end = '\0';
    status = read_line(reader, text, error);
    text = next;
  }
  return status;
}

/// Fills `text`, which is all zero and has room for two bytes more than the limit.
static CpStatus read_text(const char* path, char* text, CpError* error) {
  FILE* const file = fopen(path, "re");
  if (!file) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m", path);
  }
  const size_t size = fread(text, 1, CP_MAX_LIST_BYTES + 1, file);
  CpStatus status = CP_OK;
  if (ferror(file)) {
    status = CP_FAIL(error, CP_ERR_IO, "%s: %m", path);
  } else if (strlen(text) < size) {
    status =
        CP_FAIL(error, CP_ERR_FORMAT,
                "%s: not UTF-8 text, but perhaps UTF-16 or a workbook; save it as UTF-8 CSV", path);
  } else if (size > CP_MAX_LIST_BYTES) {
    status = CP_FAIL(error, CP_ERR_LIMIT, "%s: a list may have at most %d MiB", path,
                     CP_MAX_LIST_BYTES >> 20);
  }
  fclose(file);
  return status;
}

CpStatus cp_pair_list_read(const char* path, CpOnProblem* on_problem, CpPairList* list,
                           CpError* error) {
  *list = (CpPairList){0};
  char* const text = calloc(CP_MAX_LIST_BYTES + 2, 1); // Untouched pages cost nothing
  if (!text) {
    return CP_FAIL(error, CP_ERR_MEMORY, "%s: out of memory", path);
  }
  const bool has_folder = is_file(path) && strcmp(path, "/dev/stdin") != 0;
  Reader reader = {.path = path,
                   .folder_bytes = has_folder ? (int)(basename(path) - path) : 0,
                   .on_problem = on_problem,
                   .list = list};
  CpStatus status = read_text(path, text, error);
  if (status == CP_OK) {
    status = read_lines(&reader, text, error);
  }
  if (status == CP_OK && list->count == 0) {
    status = CP_FAIL(error, CP_ERR_FORMAT, "%s: no line gives a score and a recording", path);
  }
  free(text);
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
