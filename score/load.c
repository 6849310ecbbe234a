#include "score/load.h"

#include "score/array.h"
#include "score/midi.h"

CpStatus cp_score_parse(const uint8_t* bytes, size_t size, CpScore** score, CpError* error) {
  *score = NULL;
  if (!size) {
    return CP_FAIL(error, CP_ERR_FORMAT, "the file is empty");
  }
  CpDraft* draft = cp_draft_new();
  if (!draft) {
    return CP_OUT_OF_MEMORY(error);
  }
  CpStatus status = cp_midi_read(bytes, size, draft, error);
  if (status == CP_OK) {
    status = cp_draft_finish(draft, error);
  }
  if (status == CP_OK) {
    *score = &draft->score;
  } else {
    cp_score_free(&draft->score);
  }
  return status;
}

static CpStatus read_stream(FILE* file, CpScore** score, CpError* error) {
  // A byte more than the limit shows that a file is past it. Untouched pages cost nothing.
  const size_t room = (size_t)CP_MAX_SCORE_BYTES + 1;
  uint8_t* bytes = malloc(room);
  if (!bytes) {
    return CP_OUT_OF_MEMORY(error);
  }
  const size_t size = fread(bytes, 1, room, file);
  CpStatus status = CP_ERR_IO;
  if (ferror(file)) {
    cp_explain(error, "%m");
  } else {
    status = cp_score_parse(bytes, size, score, error);
  }
  free(bytes);
  return status;
}

CpStatus cp_score_load(const char* path, CpScore** score, CpError* error) {
  *score = NULL;
  FILE* file = fopen(path, "rbe");
  if (!file) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m", path);
  }
  CpError cause;
  const CpStatus status = read_stream(file, score, &cause);
  fclose(file);
  return status == CP_OK ? CP_OK : CP_FAIL(error, status, "%s: %s", path, cause.message);
}
