#include "score/remas/file.h"

#include "base/encoding.h"
#include "base/error.h"
#include "score/remas/data.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const double LEAST_ALPHA = 1e-3, MOST_ALPHA = 1e6;

typedef struct {
  CpRemasFile file; // First, so that cp_remas_file_free() finds the rest
  CpRemasModel model;
  char* paths[CP_REMAS_PATHS];
} Parameters;

/// Unread text. After a failure it yields empty words and zeros, so it is checked once, at the end.
typedef struct {
  const uint8_t *at, *end;
  int item; ///< The number of the latest word, from 1
  char word[PATH_MAX];
  CpStatus status;
  CpError* error;
} Words;

static void skip_space(Words* words) {
  while (words->at < words->end && isspace(*words->at)) {
    ++words->at;
  }
}

static void start_words(Words* words, const uint8_t* bytes, size_t size) {
  *words = (Words){.at = bytes + cp_utf8_mark_bytes(bytes, size), .end = bytes + size};
  skip_space(words);
}

static const char* take_word(Words* words, const char* meaning) {
  size_t length = 0;
  ++words->item;
  for (; !words->status && words->at < words->end && !isspace(*words->at); ++words->at) {
    if (iscntrl(*words->at) || length == sizeof words->word - 1) {
      words->status =
          CP_FAIL(words->error, CP_ERR_FORMAT, "ReMAS's item %d, %s, is too long or is not text",
                  words->item, meaning);
    } else {
      words->word[length++] = (char)*words->at;
    }
  }
  if (!words->status && length == 0) {
    words->status = CP_FAIL(words->error, CP_ERR_FORMAT,
                            "the ReMAS parameters end before item %d, %s", words->item, meaning);
  }
  words->word[length] = '\0';
  skip_space(words);
  return words->word;
}

static char* copy_word(Words* words, const char* meaning) {
  char* const copy = strdup(take_word(words, meaning));
  if (!copy) {
    words->status = CP_OUT_OF_MEMORY(words->error);
  }
  return copy;
}

static double take_real(Words* words, const char* meaning, double least, double most) {
  const char* const word = take_word(words, meaning);
  char* end = NULL;
  const double value = cp_text_to_number(word, &end);
  if (!words->status && (*end || !(value >= least && value <= most))) {
    words->status = CP_FAIL(words->error, CP_ERR_FORMAT,
                            "ReMAS's item %d, %s, is \"%.40s\", not a number from %.10g to %.10g",
                            words->item, meaning, word, least, most);
  }
  return words->status ? 0 : value;
}

static int take_whole(Words* words, const char* meaning, int least, int most) {
  const double value = take_real(words, meaning, least, most);
  if (value != floor(value)) {
    words->status =
        CP_FAIL(words->error, CP_ERR_FORMAT, "ReMAS's item %d, %s, is %g, not a whole number",
                words->item, meaning, value);
  }
  return (int)value;
}

static void take_parameters(Words* words, Parameters* self) {
  self->model.n_bases = take_whole(words, "the number of bases", 2, CP_REMAS_MAX_BASES);
  self->model.n_states = take_whole(words, "the number of states", 1, CP_REMAS_MAX_FRAMES);
  take_word(words, "the note length");
  self->model.alpha = (float)take_real(words, "alpha", LEAST_ALPHA, MOST_ALPHA);
  for (int i = 0; i < CP_REMAS_PATHS; ++i) {
    self->paths[i] = copy_word(words, "a path");
  }
  take_whole(words, "the kind of input that follows nine paths without spaces", 0, 1);
  take_word(words, "the sound card");
  take_word(words, "the time to record");
  self->file.n_destinations =
      (size_t)take_whole(words, "the number of OSC destinations", 0, CP_REMAS_MAX_DESTINATIONS);
  for (size_t i = 0; i < self->file.n_destinations; ++i) {
    self->file.destinations[i].host = copy_word(words, "an OSC host");
    self->file.destinations[i].port = take_whole(words, "an OSC port", 1, UINT16_MAX);
  }
}

/// The same path, counted from the folder of `neighbour`; or NULL if memory ran out.
static char* new_path_beside(const char* neighbour, const char* path) {
  const char* const slash = strrchr(neighbour, '/');
  const int folder_bytes = slash && path[0] != '/' ? (int)(slash + 1 - neighbour) : 0;
  char* beside = NULL;
  return asprintf(&beside, "%.*s%s", folder_bytes, neighbour, path) < 0 ? NULL : beside;
}

static bool exists(const char* path) {
  return access(path, F_OK) == 0;
}

/// ReMAS counts paths from the working folder. The parameter file's own folder is taken instead if
/// it has more of the data. Data sets share their file names, so the two are never mixed.
static CpStatus resolve_paths(const char* own_path, char** paths, CpError* error) {
  char* besides[CP_REMAS_PATHS];
  int more_beside = 0;
  CpStatus status = CP_OK;
  for (int i = 0; i < CP_REMAS_PATHS; ++i) {
    besides[i] = new_path_beside(own_path, paths[i]);
    if (!besides[i]) {
      status = CP_OUT_OF_MEMORY(error);
    } else if (i != CP_PATH_AUDIO) {
      more_beside += exists(besides[i]) - exists(paths[i]);
    }
  }
  for (int i = 0; i < CP_REMAS_PATHS; ++i) {
    if (besides[i] &&
        (more_beside > 0 || (i == CP_PATH_AUDIO && !exists(paths[i]) && exists(besides[i])))) {
      free(paths[i]);
      paths[i] = besides[i];
    } else {
      free(besides[i]);
    }
  }
  return status;
}

bool cp_is_remas_file(const uint8_t* bytes, size_t size) {
  Words words;
  start_words(&words, bytes, size);
  return words.at < words.end && (isdigit(*words.at) || *words.at == '-');
}

CpStatus cp_remas_file_read(const uint8_t* bytes, size_t size, const char* path,
                            CpScoreBuilder* builder, CpError* error) {
  Parameters* const self = calloc(1, sizeof *self);
  if (!self) {
    return CP_OUT_OF_MEMORY(error);
  }
  builder->score.remas = &self->file;
  Words words;
  start_words(&words, bytes, size);
  words.error = error;
  take_parameters(&words, self);
  CpStatus status = words.status ? words.status : resolve_paths(path, self->paths, error);
  status = status ? status : cp_remas_data_read(self->paths, &self->model, error);
  if (status == CP_OK) {
    self->file.audio_path = self->paths[CP_PATH_AUDIO];
    self->file.paths = (const char* const*)self->paths;
    self->file.n_paths = CP_REMAS_PATHS;
    self->file.model = &self->model;
    builder->score.end_quarter =
        cp_remas_frames(&self->model) * CP_REMAS_HOP_S * CP_DEFAULT_BPM / 60;
  }
  return status;
}

void cp_remas_file_free(CpRemasFile* file) {
  Parameters* const self = (Parameters*)file;
  if (!self) {
    return;
  }
  for (size_t i = 0; i < file->n_destinations; ++i) {
    free((char*)file->destinations[i].host);
  }
  for (int i = 0; i < CP_REMAS_PATHS; ++i) {
    free(self->paths[i]);
  }
  cp_remas_model_clear(&self->model);
  free(self);
}
