#include "io/scores/repertoire.h"

#include "base/error.h"
#include "collaparte/cores.h"
#include "io/printable.h"
#include "io/scores/score_files.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
  NEIGHBOURS = 32 // How far apart in a folder's order the files of one piece are looked for
};

typedef struct {
  const CpScoreFile* file;
  CpScore* score; ///< Until the repertoire takes it
  CpStatus status;
  CpError error;
} Load;

typedef struct {
  Load* loads;
  atomic_size_t n_items; ///< In the scores loaded so far
} Loading;

/// Stops at the limit, since each of many tiny files may unroll to the largest of scores.
static void load_one(void* context, CpPiece piece) {
  Loading* const loading = context;
  Load* const load = &loading->loads[piece.first];
  if (loading->n_items > CP_MAX_REPERTOIRE_ITEMS) {
    return;
  }
  load->status = cp_score_load(load->file->path, &load->score, &load->error);
  const CpScore* const score = load->score;
  if (score) {
    loading->n_items += score->n_notes + score->n_drum_notes + score->n_messages + score->n_bars +
                        score->n_tempos + score->n_shortcuts +
                        (score->n_markers + score->n_parts) * CP_ITEMS_OF_A_TEXT;
  }
}

/// A piece that is there twice could not be told from itself. Its files sort near each other.
static bool is_superseded(const Load* loads, size_t count, size_t index) {
  for (size_t i = index > NEIGHBOURS ? index - NEIGHBOURS : 0; i < count && i <= index + NEIGHBOURS;
       ++i) {
    if (loads[i].status == CP_OK && cp_score_file_supersedes(loads[i].file, loads[index].file)) {
      return true;
    }
  }
  return false;
}

static CpStatus take(Load* load, CpOnProblem* on_problem, CpRepertoire* repertoire,
                     CpError* error) {
  if (load->status != CP_OK) {
    if (!load->file->in_folder || load->status == CP_ERR_MEMORY) {
      return CP_FAIL(error, load->status, "%s", load->error.message);
    }
    on_problem(load->error.message);
    return CP_OK;
  }
  if (repertoire->names) {
    repertoire->names[repertoire->count] = cp_printable_new(load->file->name);
    if (!repertoire->names[repertoire->count]) {
      return CP_FAIL(error, CP_ERR_MEMORY, "%s: out of memory", load->file->path);
    }
  }
  repertoire->scores[repertoire->count++] = load->score;
  load->score = NULL;
  return CP_OK;
}

static CpStatus load_all(const CpScoreFiles* files, bool is_named, CpOnProblem* on_problem,
                         CpRepertoire* repertoire, CpError* error) {
  Load* const loads = calloc(files->count, sizeof *loads);
  repertoire->scores = (const CpScore**)calloc(files->count, sizeof(CpScore*));
  repertoire->names = is_named ? (char**)calloc(files->count, sizeof(char*)) : NULL;
  if (!loads || !repertoire->scores || (is_named && !repertoire->names)) {
    free(loads);
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for %zu scores", files->count);
  }
  for (size_t i = 0; i < files->count; ++i) {
    loads[i].file = &files->items[i];
  }
  Loading loading = {loads, 0};
  cp_share_work(files->count, 1, load_one, &loading);

  CpStatus status = CP_OK;
  if (loading.n_items > CP_MAX_REPERTOIRE_ITEMS) {
    status = CP_FAIL(error, CP_ERR_LIMIT,
                     "%s and the other scores have more than the limit of %d notes, bars and "
                     "other items in all; give fewer scores",
                     files->items[0].path, CP_MAX_REPERTOIRE_ITEMS);
  }
  for (size_t i = 0; i < files->count; ++i) {
    if (status == CP_OK && !is_superseded(loads, files->count, i)) {
      status = take(&loads[i], on_problem, repertoire, error);
    }
    cp_score_free(loads[i].score);
  }
  free(loads);
  return status;
}

CpStatus cp_repertoire_load(const char* const* paths, size_t n_paths, CpOnProblem* on_problem,
                            CpRepertoire* repertoire, CpError* error) {
  *repertoire = (CpRepertoire){0};
  CpScoreFiles files;
  CpStatus status = cp_score_files_find(paths, n_paths, on_problem, &files, error);
  if (status == CP_OK) {
    const bool is_named = n_paths > 1 || files.items[0].in_folder;
    status = load_all(&files, is_named, on_problem, repertoire, error);
  }
  if (status == CP_OK && repertoire->count == 0) {
    status = CP_FAIL(error, CP_ERR_FORMAT, "%s: none of its scores can be read", paths[0]);
  }
  cp_score_files_clear(&files);
  return status;
}

void cp_repertoire_drop_rehearsals(CpRepertoire* repertoire) {
  for (size_t i = 0; repertoire->rehearsals && i < repertoire->count; ++i) {
    cp_rehearsals_free(repertoire->rehearsals[i]);
  }
  free((void*)repertoire->rehearsals);
  repertoire->rehearsals = NULL;
}

void cp_repertoire_clear(CpRepertoire* repertoire) {
  cp_repertoire_drop_rehearsals(repertoire);
  cp_repertoire_unfollow(repertoire);
  for (size_t i = 0; i < repertoire->count; ++i) {
    cp_score_free((CpScore*)repertoire->scores[i]);
    free(repertoire->names ? repertoire->names[i] : NULL);
  }
  free((void*)repertoire->scores);
  free((void*)repertoire->names);
  *repertoire = (CpRepertoire){0};
}
