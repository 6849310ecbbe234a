#include "collaparte/repertoire.h"

#include "base/error.h"
#include "score/staves.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static CpStatus blame(const CpRepertoire* repertoire, size_t piece, CpStatus status,
                      CpError* error) {
  if (status != CP_OK && repertoire->names && error) {
    const CpError cause = *error;
    cp_explain(error, "%s: %s", repertoire->names[piece], cause.message);
  }
  return status;
}

/// A piano's two hands are often two parts with one name.
static void mark(const CpScore* score, const char* name, int found, int staff, unsigned* chosen) {
  const bool is_number = !name[strspn(name, "0123456789")];
  chosen[found] |= staff ? 1U << staff : UINT_MAX;
  for (size_t i = 0; i < score->n_parts && !is_number && !staff; ++i) {
    if (!score->parts[i].is_drums && strcmp(score->parts[i].name, score->parts[found].name) == 0) {
      chosen[i] = UINT_MAX;
    }
  }
}

static CpStatus select_parts(const CpScore* score, const bool* followed, const CpScore** solo,
                             CpError* error) {
  int* const indices = calloc(score->n_parts + 1, sizeof *indices);
  if (!indices) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the parts");
  }
  size_t count = 0;
  for (size_t i = 0; i < score->n_parts; ++i) {
    indices[count] = (int)i;
    count += followed[i];
  }
  const CpStatus status = cp_score_select(score, indices, count, (CpScore**)solo, error);
  free(indices);
  return status;
}

/// A piece may lack some of the names, but none may fit several of its parts.
static CpStatus mark_all(const CpScore* score, const char* const* parts, size_t n_parts,
                         unsigned* chosen, CpError* error) {
  bool has_any = false;
  for (size_t i = 0; i < n_parts; ++i) {
    int found = 0;
    int staff = 0;
    const CpStatus status = cp_score_find_staff(score, parts[i], &found, &staff, error);
    if (status == CP_OK) {
      mark(score, parts[i], found, staff, chosen);
      has_any = true;
    } else if (found >= 0) {
      return status;
    }
  }
  return has_any ? CP_OK : CP_ERR_ARGUMENT;
}

static CpStatus choose(const char* const* parts, size_t n_parts, CpRepertoire* repertoire,
                       size_t piece, CpError* error) {
  const CpScore** const score = &repertoire->scores[piece];
  const size_t most = 2 * (*score)->n_parts + 1;
  bool* const followed = repertoire->followed[piece] = calloc(most, sizeof *followed);
  unsigned* const chosen = followed ? calloc(most, sizeof *chosen) : NULL;
  if (!chosen) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the parts");
  }
  CpScore* split = NULL;
  CpStatus status = mark_all(*score, parts, n_parts, chosen, error);
  status = status ? status : cp_score_split_staves(*score, chosen, &split, error);
  if (split) {
    repertoire->originals[piece] = *score;
    *score = split;
  }
  for (size_t i = 0; i < most; ++i) {
    followed[i] = chosen[i];
  }
  free(chosen);
  return status ? status : select_parts(*score, followed, &repertoire->solos[piece], error);
}

static CpStatus find_anywhere(const CpRepertoire* repertoire, const char* part, CpError* error) {
  int found = 0;
  int staff = 0;
  for (size_t piece = 1; piece < repertoire->count; ++piece) {
    if (cp_score_find_staff(repertoire->scores[piece], part, &found, &staff, NULL) == CP_OK) {
      return CP_OK;
    }
  }
  return blame(repertoire, 0,
               cp_score_find_staff(repertoire->scores[0], part, &found, &staff, error), error);
}

CpStatus cp_repertoire_follow(CpRepertoire* repertoire, const char* const* parts, size_t n_parts,
                              CpError* error) {
  if (n_parts == 0) {
    return CP_OK;
  }
  bool** const followed = (bool**)calloc(repertoire->count, sizeof(bool*));
  const CpScore** const solos = (const CpScore**)calloc(2 * repertoire->count, sizeof(CpScore*));
  if (!followed || !solos) {
    free((void*)followed);
    free((void*)solos);
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the parts");
  }
  repertoire->followed = followed;
  repertoire->solos = solos;
  repertoire->originals = solos + repertoire->count;
  CpStatus status = CP_OK;
  for (size_t i = 0; i < n_parts && status == CP_OK; ++i) {
    status = find_anywhere(repertoire, parts[i], error);
  }
  for (size_t piece = 0; piece < repertoire->count && status == CP_OK; ++piece) {
    status = blame(repertoire, piece, choose(parts, n_parts, repertoire, piece, error), error);
  }
  return status;
}

void cp_repertoire_unfollow(CpRepertoire* repertoire) {
  for (size_t i = 0; repertoire->followed && i < repertoire->count; ++i) {
    cp_score_free((CpScore*)repertoire->solos[i]);
    free(repertoire->followed[i]);
    if (repertoire->originals && repertoire->originals[i]) {
      cp_score_free((CpScore*)repertoire->scores[i]);
      repertoire->scores[i] = repertoire->originals[i];
    }
  }
  free((void*)repertoire->solos);
  free((void*)repertoire->followed);
  repertoire->solos = repertoire->originals = NULL;
  repertoire->followed = NULL;
}

const CpScore* const* cp_repertoire_solos(const CpRepertoire* repertoire) {
  return repertoire->solos ? repertoire->solos : repertoire->scores;
}
