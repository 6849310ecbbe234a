#include "offline/csv_paths.h"

#include "io/takes/position_csv.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  MAX_STEM_BYTES = 200 // Leaves room within NAME_MAX for the line and the extension
};

typedef struct {
  char text[MAX_STEM_BYTES + 1];
  size_t pair;
} Stem;

typedef struct {
  dev_t device;
  ino_t inode;
} FileId;

/// How many bytes of folders all the recordings' paths start with.
static size_t common_bytes(const CpPairList* list) {
  const char* const first = list->pairs[0].audio_path;
  size_t size = strlen(first);
  for (size_t i = 0; i < list->count; ++i) {
    while (size > 0 &&
           (first[size - 1] != '/' || strncmp(first, list->pairs[i].audio_path, size) != 0)) {
      --size;
    }
  }
  return size;
}

static void make_stem(const char* path, char stem[MAX_STEM_BYTES + 1]) {
  const char* const extension = strrchr(basename(path), '.');
  const char* const end = extension ? extension : path + strlen(path);
  const char* at = end - path > MAX_STEM_BYTES ? end - MAX_STEM_BYTES : path;
  while (at < end && (*at == '.' || *at == '/' || (*at & 0xC0) == 0x80)) {
    ++at; // It must not be hidden, or start inside a character
  }
  for (; at < end; ++at) {
    *stem++ = (char)(*at == '/' || *at == '~' ? '_' : *at);
  }
  *stem = '\0';
}

static int compare_stems(const void* a, const void* b) {
  return strcasecmp(((const Stem*)a)->text, ((const Stem*)b)->text);
}

static bool name_all(const CpPairList* list, const char* folder, CpCsvPath* paths) {
  Stem* const stems = calloc(list->count, sizeof *stems);
  if (!stems) {
    return false;
  }
  const size_t n_common = common_bytes(list);
  for (size_t i = 0; i < list->count; ++i) {
    make_stem(list->pairs[i].audio_path + n_common, stems[i].text);
    stems[i].pair = i;
  }
  qsort(stems, list->count, sizeof *stems, compare_stems);

  const char* const slash = *folder && folder[strlen(folder) - 1] == '/' ? "" : "/";
  bool has_memory = true;
  for (size_t i = 0; i < list->count && has_memory; ++i) {
    const Stem* const stem = &stems[i];
    char line[32] = "";
    if (!*stem->text || (i > 0 && compare_stems(stem - 1, stem) == 0) ||
        (i + 1 < list->count && compare_stems(stem, stem + 1) == 0)) {
      snprintf(line, sizeof line, "~%zu", list->pairs[stem->pair].line);
    }
    char* path = NULL;
    has_memory = asprintf(&path, "%s%s%s%s.csv", folder, slash, stem->text, line) >= 0;
    paths[stem->pair].path = has_memory ? path : NULL;
  }
  free(stems);
  return has_memory;
}

static bool identify(const char* path, FileId* id) {
  struct stat entry = {0};
  const bool exists = stat(path, &entry) == 0;
  *id = (FileId){entry.st_dev, entry.st_ino};
  return exists;
}

static int compare_ids(const void* a, const void* b) {
  const FileId* const x = a;
  const FileId* const y = b;
  return x->inode != y->inode ? (x->inode > y->inode) - (x->inode < y->inode)
                              : (x->device > y->device) - (x->device < y->device);
}

/// Whether a file starts with the header of our rows, to which no column has been added.
static bool holds_rows(const char* path) {
  static const char header[] = CP_POSITION_CSV_COLUMNS "?(,frame)?(,piece)\n*";
  char start[2 * sizeof header] = "";
  const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) {
    return false;
  }
  const bool is_read = read(file, start, sizeof start - 1) > 0;
  close(file);
  return is_read && fnmatch(header, start, FNM_EXTMATCH) == 0;
}

/// `live --record` writes the same rows, but they cannot be made again. Its journal is beside them.
static const char* find_obstacle(const char* path) {
  char journal[PATH_MAX];
  snprintf(journal, sizeof journal, "%.*s.journal", (int)(strrchr(path, '.') - path), path);
  if (access(journal, F_OK) == 0) {
    return "the rows of a recorded take";
  }
  return holds_rows(path) ? NULL : "a file that is no earlier result";
}

static bool mark_obstacles(const CpPairList* list, const char* list_path, CpCsvPath* paths) {
  FileId* const inputs = calloc(2 * list->count + 1, sizeof *inputs);
  if (!inputs) {
    return false;
  }
  size_t n_inputs = identify(list_path, inputs);
  for (size_t i = 0; i < list->count; ++i) {
    n_inputs += identify(list->pairs[i].score_path, &inputs[n_inputs]);
    n_inputs += identify(list->pairs[i].audio_path, &inputs[n_inputs]);
  }
  qsort(inputs, n_inputs, sizeof *inputs, compare_ids);
  for (size_t i = 0; i < list->count; ++i) {
    FileId id;
    if (identify(paths[i].path, &id)) {
      const bool is_input = bsearch(&id, inputs, n_inputs, sizeof id, compare_ids);
      paths[i].obstacle = is_input ? "an input" : find_obstacle(paths[i].path);
    }
  }
  free(inputs);
  return true;
}

CpCsvPath* cp_csv_paths_new(const CpPairList* list, const char* list_path, const char* folder) {
  CpCsvPath* const paths = calloc(list->count, sizeof *paths);
  if (paths && name_all(list, folder, paths) && mark_obstacles(list, list_path, paths)) {
    return paths;
  }
  cp_csv_paths_free(paths, list->count);
  return NULL;
}

void cp_csv_paths_free(CpCsvPath* paths, size_t count) {
  for (size_t i = 0; paths && i < count; ++i) {
    free(paths[i].path);
  }
  free(paths);
}
