// From a file, or its bytes, to a score.
#include "base/encoding.h"
#include "base/error.h"
#include "score/midi/midi.h"
#include "score/musicxml/musicxml.h"
#include "score/remas/file.h"

#include <stdlib.h>
#include <sys/stat.h>

static CpStatus read_any(const uint8_t* bytes, size_t size, const char* path,
                         CpScoreBuilder* builder, CpError* error) {
  if (cp_is_musicxml(bytes, size)) {
    return cp_musicxml_read(bytes, size, builder, error);
  }
  size_t text_size = size;
  uint8_t* const decoded = (uint8_t*)cp_utf16_decode(bytes, &text_size);
  const uint8_t* const text = decoded ? decoded : bytes;
  CpStatus status = CP_ERR_FORMAT;
  if (!cp_is_remas_file(text, text_size)) {
    status = cp_midi_read(bytes, size, builder, error);
  } else if (*path) {
    status = cp_remas_file_read(text, text_size, path, builder, error);
  } else {
    cp_explain(error, "a ReMAS parameter file names other files, so it must be loaded by its path");
  }
  free(decoded);
  return status;
}

static CpStatus refuse_size(CpError* error) {
  return CP_FAIL(error, CP_ERR_LIMIT, "larger than the limit of %d MiB", CP_MAX_XML_BYTES >> 20);
}

static CpStatus parse(const uint8_t* bytes, size_t size, const char* path, CpScore** score,
                      CpError* error) {
  *score = NULL;
  if (!size) {
    return CP_FAIL(error, CP_ERR_FORMAT, "the file is empty");
  }
  if (size > CP_MAX_XML_BYTES) {
    return refuse_size(error);
  }
  CpScoreBuilder* builder = cp_builder_new();
  if (!builder) {
    return CP_OUT_OF_MEMORY(error);
  }
  builder->path = strdup(path);
  CpStatus status =
      builder->path ? read_any(bytes, size, path, builder, error) : CP_OUT_OF_MEMORY(error);
  if (status == CP_OK) {
    status = cp_builder_finish(builder, error);
  }
  if (status == CP_OK) {
    *score = &builder->score;
  } else {
    cp_score_free(&builder->score);
  }
  return status;
}

CpStatus cp_score_load_bytes(const void* bytes, size_t size, CpScore** score, CpError* error) {
  return parse(bytes, size, "", score, error);
}

static CpStatus read_stream(FILE* file, const char* path, CpScore** score, CpError* error) {
  struct stat entry;
  const bool has_size = fstat(fileno(file), &entry) == 0 && S_ISREG(entry.st_mode);
  if (has_size && entry.st_size > CP_MAX_XML_BYTES) {
    return refuse_size(error);
  }
  // A byte more than the limit shows that a pipe is past it. Untouched pages cost nothing.
  const size_t room = (size_t)(has_size ? entry.st_size : CP_MAX_XML_BYTES) + 1;
  uint8_t* bytes = malloc(room);
  if (!bytes) {
    return CP_OUT_OF_MEMORY(error);
  }
  const size_t size = fread(bytes, 1, room, file);
  CpStatus status = CP_ERR_IO;
  if (ferror(file)) {
    cp_explain(error, "%m");
  } else {
    status = parse(bytes, size, path, score, error);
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
  const CpStatus status = read_stream(file, path, score, &cause);
  fclose(file);
  return status == CP_OK ? CP_OK : CP_FAIL(error, status, "%s: %s", path, cause.message);
}
