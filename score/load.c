#include "score/load.h"

#include "score/array.h"
#include "score/midi.h"
#include "score/musicxml/musicxml.h"
#include "score/remas_file.h"

#include <sys/stat.h>

static CpStatus parse(const uint8_t* bytes, size_t size, const char* path, CpScore** score,
                      CpError* error) {
  *score = NULL;
  if (!size) {
    return CP_FAIL(error, CP_ERR_FORMAT, "the file is empty");
  }
  const bool is_musicxml = cp_is_musicxml(bytes, size);
  if (!is_musicxml && size >= 2 &&
      bytes[0] + bytes[1] == 0xFE + 0xFF) { // A byte order mark, either way round
    return CP_FAIL(error, CP_ERR_FORMAT, "the file is UTF-16 text; save it as UTF-8");
  }
  CpDraft* draft = cp_draft_new();
  if (!draft) {
    return CP_OUT_OF_MEMORY(error);
  }
  CpStatus status = is_musicxml ? cp_musicxml_read(bytes, size, draft, error)
                    : cp_is_remas_file(bytes, size)
                        ? cp_remas_file_read(bytes, size, path, draft, error)
                        : cp_midi_read(bytes, size, draft, error);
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

CpStatus cp_score_parse(const uint8_t* bytes, size_t size, CpScore** score, CpError* error) {
  return parse(bytes, size, "", score, error);
}

static CpStatus refuse_size(CpError* error) {
  return CP_FAIL(error, CP_ERR_LIMIT, "larger than the limit of %d MiB", CP_MAX_XML_BYTES >> 20);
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
    status = size > CP_MAX_XML_BYTES ? refuse_size(error) : parse(bytes, size, path, score, error);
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
