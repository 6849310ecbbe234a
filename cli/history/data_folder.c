#include "cli/history/data_folder.h"

#include "base/error.h"
#include "collaparte/score.h"
#include "io/folders.h"

#include <ctype.h>
#include <stdlib.h>

enum {
  MAX_LABEL_BYTES = 60
};

/// FNV-1a.
static uint32_t add_to_hash(uint32_t hash, const void* bytes, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    hash = (hash ^ ((const uint8_t*)bytes)[i]) * 16777619U;
  }
  return hash;
}

CpStatus cp_data_path(const char* kind, const char* label, const void* key, size_t key_bytes,
                      CpDataPath* path, CpError* error) {
  const char* const data = getenv("XDG_DATA_HOME");
  const bool is_named = data && *data == '/'; // A relative one is invalid, by its standard
  const char* const home = is_named ? data : getenv("HOME");
  if (!home || !*home) {
    return CP_FAIL(error, CP_ERR_IO, "there is no data folder; set HOME or XDG_DATA_HOME");
  }
  CpNameKey name = cp_name_key(label);
  for (char* at = name.text; *at; ++at) {
    *at = isalnum((unsigned char)*at) ? *at : '_';
  }
  const uint32_t hash = add_to_hash(add_to_hash(2166136261U, label, strlen(label)), key, key_bytes);
  if ((size_t)snprintf(path->text, sizeof path->text, "%s%s/collaparte/%s/%.*s-%08x.txt", home,
                       is_named ? "" : "/.local/share", kind, MAX_LABEL_BYTES, name.text,
                       hash) >= sizeof path->text) {
    return CP_FAIL(error, CP_ERR_LIMIT, "the path of the data folder is too long");
  }
  cp_make_folders(path->text, 0700);
  return CP_OK;
}
