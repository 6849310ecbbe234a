#include "io/takes/rehearsals_file.h"

#include "base/grow.h"
#include "io/text_file.h"
#include "io/whole_file.h"

#include <errno.h>
#include <math.h>
#include <sys/param.h>
#include <sys/stat.h>

static const char HEADING[] = "collaparte rehearsals ";
static const char ENDING[] = "end";
static const char BLANKS[] = " \t";

// All numbers are whole, so that no locale changes them.
static const double TICKS_PER_QUARTER = 960;
static const double MS_PER_S = 1000;
// A score that shares this much with the file is the same one, with a few notes corrected.
static const double SAME_SCORE_SHARE = 0.9;

enum {
  VERSION = 1,
  MAX_BYTES = 128 << 20, // Enough for CP_MAX_NOTES
  MAX_NUMBERS = 2 + CP_REMEMBERED_TAKES,
  MAX_PITCH = 127,
};

typedef struct {
  CpRehearsedOnset* onsets;
  size_t count;
} Stored;

void cp_rehearsals_file_put(FILE* stream, CpRehearsals* rehearsals) {
  fprintf(stream, "%s%d\n", HEADING, VERSION);
  size_t count = 0;
  const CpRehearsedOnset* const onsets = cp_rehearsals_onsets(rehearsals, &count);
  for (const CpRehearsedOnset* onset = onsets; onset < onsets + count; ++onset) {
    fprintf(stream, "%ld %d", lround(onset->quarter * TICKS_PER_QUARTER), onset->pitch);
    for (int i = 0; i < onset->n_paces; ++i) {
      fprintf(stream, " %ld", MAX(lround(onset->paces[i] * MS_PER_S), 1));
    }
    fputc('\n', stream);
  }
  fprintf(stream, "%s\n", ENDING);
}

CpStatus cp_rehearsals_file_save(const char* path, CpRehearsals* rehearsals, CpError* error) {
  CpWholeFile file;
  const CpStatus status = cp_whole_file_open(path, &file, error);
  if (status != CP_OK) {
    return status;
  }
  cp_rehearsals_file_put(file.stream, rehearsals);
  return cp_whole_file_close(&file, CP_OK, error);
}

static bool parse_onset(char* line, CpRehearsedOnset* onset) {
  long numbers[MAX_NUMBERS];
  int count = 0;
  char* rest = NULL;
  for (char* word = strtok_r(line, BLANKS, &rest); word; word = strtok_r(NULL, BLANKS, &rest)) {
    char* end = NULL;
    const long number = strtol(word, &end, 10);
    if (*end || count == MAX_NUMBERS || number < (count < 2 ? 0 : 1) || number > INT32_MAX) {
      return false;
    }
    numbers[count++] = number;
  }
  if (count < 2 || numbers[1] > MAX_PITCH) {
    return false;
  }
  *onset = (CpRehearsedOnset){(double)numbers[0] / TICKS_PER_QUARTER, (int)numbers[1],
                              .n_paces = count - 2};
  for (int i = 2; i < count; ++i) {
    onset->paces[i - 2] = (double)numbers[i] / MS_PER_S;
  }
  return true;
}

static CpStatus check_heading(CpTextFile* file, CpError* error) {
  const char* const line = cp_text_file_next(file);
  if (!line || strncmp(line, HEADING, strlen(HEADING)) != 0) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s: not a rehearsals file; `collaparte learn` makes one",
                   file->path);
  }
  const long version = strtol(line + strlen(HEADING), NULL, 10);
  return version == VERSION
             ? CP_OK
             : CP_FAIL(error, CP_ERR_FORMAT,
                       "%s: a rehearsals file of version %ld, and this release reads only %d",
                       file->path, version, VERSION);
}

static CpStatus parse(CpTextFile* file, Stored* stored, CpError* error) {
  CpStatus status = check_heading(file, error);
  for (char* line = NULL; status == CP_OK && (line = cp_text_file_next(file));) {
    CpRehearsedOnset onset;
    if (strncmp(line, ENDING, strlen(ENDING)) == 0) {
      return CP_OK;
    }
    if (stored->count == CP_MAX_NOTES || !parse_onset(line, &onset)) {
      return cp_text_file_blame(
          file, CP_FAIL(error, CP_ERR_FORMAT, "this is not a line that `learn` writes"), error);
    }
    status = CP_APPEND(stored->onsets, stored->count, onset, error);
  }
  if (status != CP_OK) {
    return status;
  }
  return CP_FAIL(error, CP_ERR_FORMAT, "%s: the file is cut short", file->path);
}

/// Copies the paces of the notes that both have, and says whether it is the same score.
static bool recall(const Stored* stored, CpRehearsals* rehearsals) {
  size_t count = 0;
  CpRehearsedOnset* const onsets = cp_rehearsals_onsets(rehearsals, &count);
  size_t n_shared = 0;
  for (size_t own = 0, kept = 0; own < count && kept < stored->count;) {
    const CpRehearsedOnset* const onset = &stored->onsets[kept];
    const double ticks = (onset->quarter - onsets[own].quarter) * TICKS_PER_QUARTER;
    if (fabs(ticks) < 1) {
      n_shared += onset->pitch == onsets[own].pitch;
      onsets[own].n_paces = onset->n_paces;
      memcpy(onsets[own].paces, onset->paces, sizeof onset->paces);
    }
    own += ticks > -1;
    kept += ticks < 1;
  }
  return (double)n_shared >= SAME_SCORE_SHARE * (double)MAX(count, stored->count);
}

static CpStatus give(const Stored* stored, CpRepertoire* repertoire, const char* path,
                     CpError* error) {
  bool is_used = false;
  for (size_t i = 0; i < repertoire->count; ++i) {
    const CpStatus status =
        cp_rehearsals_new(cp_repertoire_solos(repertoire)[i], &repertoire->rehearsals[i], error);
    if (status != CP_OK) {
      return status;
    }
    if (recall(stored, repertoire->rehearsals[i])) {
      is_used = true;
    } else {
      cp_rehearsals_free(repertoire->rehearsals[i]);
      repertoire->rehearsals[i] = NULL;
    }
  }
  return is_used ? CP_OK
                 : CP_FAIL(error, CP_ERR_FORMAT,
                           "%s: these rehearsals are of another score, or of another part than "
                           "--follow names",
                           path);
}

CpStatus cp_rehearsals_file_load(const char* path, bool may_be_new, CpRepertoire* repertoire,
                                 CpError* error) {
  repertoire->rehearsals = calloc(repertoire->count, sizeof(CpRehearsals*));
  if (!repertoire->rehearsals) {
    return CP_OUT_OF_MEMORY(error);
  }
  struct stat entry;
  if (may_be_new &&
      (stat(path, &entry) == 0 ? S_ISREG(entry.st_mode) && entry.st_size == 0 : errno == ENOENT)) {
    return cp_rehearsals_new(cp_repertoire_solos(repertoire)[0], repertoire->rehearsals, error);
  }
  CpTextFile file;
  Stored stored = {0};
  CpStatus status = cp_text_file_read(path, MAX_BYTES, &file, error);
  if (status == CP_OK) {
    status = parse(&file, &stored, error);
  }
  cp_text_file_clear(&file);
  if (status == CP_OK) {
    status = give(&stored, repertoire, path, error);
  }
  free(stored.onsets);
  return status;
}
