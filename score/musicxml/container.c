#include "score/musicxml/container.h"

#include "base/error.h"
#include "collaparte/score.h"
#include "score/musicxml/xml.h"

#include <stdlib.h>
#include <unzip.h>

enum {
  MAX_INDEX_BYTES = 1 << 20,
  IN_ANY_CASE = 2,
};

static const char INDEX[] = "META-INF/container.xml";

bool cp_is_zip(const uint8_t* bytes, size_t size) {
  return size >= 4 && memcmp(bytes, "PK\3\4", 4) == 0;
}

static void* lend_stream(void* stream, const void* path, int mode) {
  (void)path, (void)mode;
  return stream;
}

static int keep_stream(void* unused, void* stream) {
  (void)unused, (void)stream;
  return 0;
}

/// `name` is what messages call the file.
static CpStatus unpack(unzFile archive, const char* path, const char* name, size_t limit,
                       CpUnpacked* file, CpError* error) {
  unz_file_info64 info;
  if (unzLocateFile(archive, path, IN_ANY_CASE) != UNZ_OK ||
      unzGetCurrentFileInfo64(archive, &info, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK) {
    return CP_FAIL(error, CP_ERR_FORMAT, "not compressed MusicXML: the archive lacks %s", name);
  }
  if (info.uncompressed_size > limit) {
    return CP_FAIL(error, CP_ERR_LIMIT, "%s unpacks to more than the limit of %zu MiB", name,
                   limit >> 20);
  }
  file->size = info.uncompressed_size;
  file->bytes = malloc(file->size + 1);
  if (!file->bytes) {
    return CP_OUT_OF_MEMORY(error);
  }
  // Minizip stops at the stated size, and checks the sum as it closes.
  if (unzOpenCurrentFile(archive) != UNZ_OK ||
      unzReadCurrentFile(archive, file->bytes, (unsigned)file->size) != (int)file->size ||
      unzCloseCurrentFile(archive) != UNZ_OK) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s is corrupt or encrypted in the archive", name);
  }
  return CP_OK;
}

/// The first root file is the score; any others are renderings of it.
static CpStatus take_path(void* context, const CpXml* element, CpError* error) {
  char** path = context;
  if (!*path && cp_xml_is(element, "rootfile")) {
    *path = strdup(cp_xml_get(element, "full-path"));
    return *path ? CP_OK : CP_OUT_OF_MEMORY(error);
  }
  return CP_OK;
}

static CpStatus unpack_score(unzFile archive, CpUnpacked* score, CpError* error) {
  CpUnpacked index = {0};
  char* path = NULL;
  CpStatus status = unpack(archive, INDEX, INDEX, MAX_INDEX_BYTES, &index, error);
  if (status == CP_OK) {
    CpError cause = {"it names no score"};
    status = cp_xml_read(index.bytes, index.size, take_path, (void*)&path, &cause);
    status = status == CP_OK && path && *path
                 ? unpack(archive, path, "the score", CP_MAX_XML_BYTES, score, error)
                 : CP_FAIL(error, status ? status : CP_ERR_FORMAT, "%s: %s", INDEX, cause.message);
  }
  free(index.bytes);
  free(path);
  return status;
}

CpStatus cp_container_unpack(const uint8_t* bytes, size_t size, CpUnpacked* score, CpError* error) {
  *score = (CpUnpacked){0};
  FILE* stream = fmemopen((void*)bytes, size, "rb");
  if (!stream) {
    return CP_OUT_OF_MEMORY(error);
  }
  zlib_filefunc64_def calls;
  fill_fopen64_filefunc(&calls);
  calls.zopen64_file = lend_stream;
  calls.zclose_file = keep_stream;
  calls.opaque = stream;
  unzFile archive = unzOpen2_64("", &calls);
  const CpStatus status =
      archive ? unpack_score(archive, score, error)
              : CP_FAIL(error, (CpStatus)CP_ERR_FORMAT, "the zip archive is cut short or corrupt");
  unzClose(archive);
  fclose(stream);
  return status;
}
