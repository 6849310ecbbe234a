#include "io/scores/score_files.h"

#include "base/error.h"
#include "base/grow.h"
#include "base/search.h"

#include <fts.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef uint64_t Identity[2];

typedef struct {
  CpScoreFiles* files;
  void* paths;   ///< Those listed so far, as a tree for tsearch()
  void* folders; ///< The same for the Identity of each subfolder that the walk has entered
  bool has_one_root;
  CpOnProblem* on_problem;
} Search;

static int compare_paths(const void* a, const void* b) {
  return strcmp(a, b);
}

static int compare_folders(const void* a, const void* b) {
  return memcmp(a, b, sizeof(Identity));
}

static int compare_entries(const FTSENT** a, const FTSENT** b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

/// The better formats come first.
static const char* const EXTENSIONS[] = {".musicxml", ".mxl", ".xml", ".mid",
                                         ".midi",     ".smf", ".rmi", ".kar"};
enum {
  FIRST_MIDI_RANK = 3,
  N_RANKS = sizeof EXTENSIONS / sizeof *EXTENSIONS,
};

/// N_RANKS for a name that is not a score's.
static int rank_of(const char* name) {
  const char* const extension = strrchr(name, '.');
  int rank = extension ? 0 : N_RANKS;
  while (rank < N_RANKS && strcasecmp(extension, EXTENSIONS[rank]) != 0) {
    ++rank;
  }
  return rank;
}

/// `folder` is the start of `path` if the file was found in one, and otherwise NULL.
static CpStatus add(Search* search, const char* path, const char* folder, CpError* error) {
  CpScoreFiles* const files = search->files;
  if (tfind(path, &search->paths, compare_paths)) {
    return CP_OK;
  }
  char* const copy = strdup(path);
  const size_t skipped = folder && search->has_one_root ? strlen(folder) : 0;
  const size_t slashes = skipped ? strspn(path + skipped, "/") : 0;
  if (!copy ||
      CP_APPEND(files->items, files->count,
                ((CpScoreFile){copy, copy + skipped + slashes, folder != NULL}), error) != CP_OK) {
    free(copy);
    return CP_OUT_OF_MEMORY(error);
  }
  return tsearch(copy, &search->paths, compare_paths) ? CP_OK : CP_OUT_OF_MEMORY(error);
}

static void leave_out(const Search* search, const FTSENT* entry, const char* cause) {
  CpError problem;
  cp_explain(&problem, "%s: %s", entry->fts_path, cause);
  search->on_problem(problem.message);
}

/// Links may lead to one folder in any number of ways, which double with each level.
static bool is_entered_first(Search* search, const FTSENT* folder) {
  const Identity identity = {folder->fts_statp->st_dev, folder->fts_statp->st_ino};
  if (tfind(identity, &search->folders, compare_folders)) {
    return false;
  }
  void* const copy = malloc(sizeof identity);
  if (copy &&
      !tsearch(memcpy(copy, identity, sizeof identity), &search->folders, compare_folders)) {
    free(copy);
  }
  return true;
}

static CpStatus add_folder(Search* search, const char* folder, CpError* error) {
  FTS* const walk = fts_open((char*[]){(char*)folder, NULL}, FTS_LOGICAL, compare_entries);
  if (!walk) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m", folder);
  }
  CpStatus status = CP_OK;
  bool has_score = false;
  for (FTSENT* entry = NULL; status == CP_OK && (entry = fts_read(walk));) {
    const int kind = entry->fts_info;
    if (entry->fts_level > FTS_ROOTLEVEL &&
        (entry->fts_name[0] == '.' || (kind == FTS_D && !is_entered_first(search, entry)))) {
      fts_set(walk, entry, FTS_SKIP);
    } else if (kind == FTS_DNR || kind == FTS_ERR) {
      leave_out(search, entry, strerror(entry->fts_errno));
    } else if (kind == FTS_D || kind == FTS_DP || rank_of(entry->fts_name) == N_RANKS) {
      continue;
    } else if (kind == FTS_DEFAULT) { // Such as a pipe, which could block for ever
      leave_out(search, entry, "not an ordinary file");
    } else {
      has_score = true;
      status = add(search, entry->fts_path, folder, error);
    }
  }
  fts_close(walk);
  tdestroy(search->folders, free);
  search->folders = NULL;
  if (!has_score) {
    return CP_FAIL(error, CP_ERR_IO, "%s: the folder holds no MIDI files and no MusicXML", folder);
  }
  return status;
}

CpStatus cp_score_files_find(const char* const* paths, size_t n_paths, CpOnProblem* on_problem,
                             CpScoreFiles* files, CpError* error) {
  *files = (CpScoreFiles){0};
  Search search = {.files = files, .has_one_root = n_paths == 1, .on_problem = on_problem};
  CpStatus status = CP_OK;
  for (size_t i = 0; i < n_paths && status == CP_OK; ++i) {
    struct stat entry;
    const bool is_folder = stat(paths[i], &entry) == 0 && S_ISDIR(entry.st_mode);
    status = is_folder ? add_folder(&search, paths[i], error) : add(&search, paths[i], NULL, error);
  }
  cp_tree_forget(search.paths);
  return status;
}

bool cp_score_file_supersedes(const CpScoreFile* file, const CpScoreFile* other) {
  if (!file->in_folder || !other->in_folder) {
    return false;
  }
  const size_t stem = (size_t)(strrchr(file->path, '.') - file->path);
  const int rank = rank_of(file->path);
  return strncmp(file->path, other->path, stem) == 0 &&
         strrchr(other->path, '.') == other->path + stem && rank < FIRST_MIDI_RANK &&
         rank < rank_of(other->path);
}

void cp_score_files_clear(CpScoreFiles* files) {
  for (size_t i = 0; i < files->count; ++i) {
    free(files->items[i].path);
  }
  free(files->items);
  *files = (CpScoreFiles){0};
}
