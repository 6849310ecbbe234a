#include "io/arrays/file.h"

#include "io/arrays/audio.h"
#include "io/arrays/fits.h"
#include "io/arrays/haar_file.h"
#include "io/arrays/npy.h"
#include "io/arrays/png_file.h"
#include "io/arrays/raw_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct CpArrayFile {
  CpArraySource source;
  CpArrayAudio audio;
  CpArrayInfo info;
  void* copies[CP_FLOAT64 + 1]; ///< Those loaded, by type
};

/// The formats that describe themselves.
static const struct {
  const char* name;
  const char* magic;
  CpStatus (*read)(CpArraySource* source, CpError* error);
} formats[CP_ARRAY_RAW + 1] = {
    [CP_ARRAY_NPY] = {"a .npy file", CP_NPY_MAGIC, cp_npy_read},
    [CP_ARRAY_FITS] = {"a FITS file", CP_FITS_MAGIC, cp_fits_read},
    [CP_ARRAY_PNG] = {"a PNG file", CP_PNG_MAGIC, cp_png_read},
    [CP_ARRAY_HAAR_BINARY] = {"a Haar file, nor text that starts such as '640 cols 480 rows'",
                              CP_HAAR_MAGIC, cp_haar_binary_read},
    [CP_ARRAY_HAAR_TEXT] = {NULL, NULL, cp_haar_text_read},
};

static CpStatus map_descriptor(CpArraySource* source, int descriptor, CpError* error) {
  struct stat entry;
  if (fstat(descriptor, &entry) != 0) {
    return CP_REFUSE(source, error, CP_ERR_IO, "%m");
  }
  if (!S_ISREG(entry.st_mode)) {
    return CP_REFUSE(source, error, CP_ERR_IO, "a %s, not a file",
                     S_ISDIR(entry.st_mode) ? "folder" : "pipe or device");
  }
  if (entry.st_size == 0) {
    return CP_REFUSE(source, error, CP_ERR_FORMAT, "the file is empty");
  }
  const char* const bytes =
      mmap(NULL, (size_t)entry.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (bytes == MAP_FAILED) {
    return CP_REFUSE(source, error, CP_ERR_IO, "%m");
  }
  source->bytes = bytes;
  source->n_bytes = (size_t)entry.st_size;
  return CP_OK;
}

static CpStatus map(CpArraySource* source, CpError* error) {
  const int descriptor = open(source->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); // A pipe would wait
  if (descriptor < 0) {
    return CP_REFUSE(source, error, CP_ERR_IO, "%m");
  }
  const CpStatus status = map_descriptor(source, descriptor, error);
  close(descriptor);
  return status;
}

static bool starts_with(const CpArraySource* source, const char* magic) {
  return source->n_bytes >= strlen(magic) && memcmp(source->bytes, magic, strlen(magic)) == 0;
}

/// The contents decide; then the extension; then --shape. What is left may be audio.
static CpStatus identify(const CpArraySource* source, bool has_shape, CpArrayFormat* format,
                         CpError* error) {
  for (*format = 0; *format < CP_ARRAY_RAW; ++*format) {
    if (formats[*format].magic && starts_with(source, formats[*format].magic)) {
      return CP_OK;
    }
  }
  if (cp_haar_text_is_there(source)) {
    *format = CP_ARRAY_HAAR_TEXT;
    return CP_OK;
  }
  if (!cp_array_format_by_name(source->path, format) ||
      (has_shape && *format == CP_ARRAY_HAAR_BINARY)) { // Raw files are often .dat too
    *format = has_shape ? CP_ARRAY_RAW : CP_ARRAY_AUDIO;
  }
  if (*format != CP_ARRAY_RAW &&
      (starts_with(source, "\x1F\x8B\x08") || starts_with(source, "PK\x03\x04"))) {
    return CP_REFUSE(source, error, CP_ERR_FORMAT, "a gzip, zip or .npz archive; unpack it first");
  }
  if (formats[*format].magic) {
    return CP_REFUSE(source, error, CP_ERR_FORMAT, "not %s%s", formats[*format].name,
                     *format == CP_ARRAY_HAAR_BINARY ? "; for raw float32, give --shape" : "");
  }
  return CP_OK;
}

static CpStatus open_audio(CpArrayFile* file, int channel, CpError* error) {
  CpArraySource* const source = &file->source;
  file->audio = (CpArrayAudio){.path = source->path, .channel = channel};
  source->shape.rank = 1;
  const CpStatus status = cp_array_audio_open(&file->audio, source->shape.dims, error);
  if (status == CP_OK) {
    file->info.rate_hz = cp_audio_file_rate(file->audio.file);
    return cp_source_check_shape(source, error);
  }
  CpArrayFormat named;
  if (status == CP_ERR_FORMAT && !file->audio.file &&
      !cp_array_format_by_name(source->path, &named)) {
    return CP_REFUSE(
        source, error, status,
        "cannot be read as .npy, FITS, PNG, Haar or audio; convert it to one of these, "
        "or for raw float32, give --shape");
  }
  return status;
}

static CpStatus read_header(CpArrayFile* file, const CpArrayHints* hints, CpError* error) {
  CpArraySource* const source = &file->source;
  const CpArrayFormat format = file->info.format;
  if (hints->shape && format != CP_ARRAY_RAW) {
    return CP_REFUSE(source, error, CP_ERR_ARGUMENT,
                     "it has a shape of its own; --shape is for raw float32");
  }
  if (format == CP_ARRAY_AUDIO) {
    return open_audio(file, hints->channel, error);
  }
  if (hints->channel) {
    return CP_REFUSE(source, error, CP_ERR_ARGUMENT, "it has no channels; --channel is for audio");
  }
  return format == CP_ARRAY_RAW ? cp_raw_read(source, hints->shape, hints->is_vector, error)
                                : formats[format].read(source, error);
}

/// np.save() can put several arrays in one file, and a wrong header can describe too little.
static void note_any_rest(CpArraySource* source) {
  const char* const end =
      (const char*)source->stored.bytes + cp_shape_count(&source->shape) * source->stored.size;
  if (end < source->bytes + source->n_bytes) {
    CP_NOTE(source, "only its first array is read, and not the %td bytes after that",
            source->bytes + source->n_bytes - end);
  }
}

static CpStatus prepare(CpArrayFile* file, const CpArrayHints* hints, CpError* error) {
  CpArrayInfo* const info = &file->info;
  CpStatus status = map(&file->source, error);
  if (status == CP_OK) {
    status = identify(&file->source, hints->shape, &info->format, error);
  }
  if (status == CP_OK) {
    status = read_header(file, hints, error);
  }
  if (status == CP_OK && (info->format == CP_ARRAY_NPY || info->format == CP_ARRAY_HAAR_BINARY)) {
    note_any_rest(&file->source);
  }
  if (status == CP_OK && *file->source.note.message && hints->on_note) {
    hints->on_note(file->source.note.message);
  }
  info->shape = file->source.shape;
  info->type = info->format == CP_ARRAY_AUDIO ? CP_FLOAT32 : cp_stored_type(&file->source.stored);
  info->header = info->format == CP_ARRAY_FITS ? &file->source.header : NULL;
  return status;
}

CpStatus cp_array_file_open(const char* path, const CpArrayHints* hints, CpArrayFile** file,
                            CpError* error) {
  *file = calloc(1, sizeof **file);
  if (!*file) {
    return CP_FAIL(error, CP_ERR_MEMORY, "%s: out of memory", path);
  }
  (*file)->source.path = path;
  const CpStatus status = prepare(*file, hints ? hints : &(CpArrayHints){0}, error);
  if (status != CP_OK) {
    cp_array_file_free(*file);
    *file = NULL;
  }
  return status;
}

void cp_array_file_free(CpArrayFile* file) {
  if (file) {
    if (file->source.bytes) {
      munmap((void*)file->source.bytes, file->source.n_bytes);
    }
    cp_audio_file_free(file->audio.file);
    free(file->source.decoded);
    free(file->source.header.cards);
    free(file->copies[CP_FLOAT32]);
    free(file->copies[CP_FLOAT64]);
    free(file);
  }
}

const CpArrayInfo* cp_array_file_info(const CpArrayFile* file) {
  return &file->info;
}

CpStatus cp_array_file_image_size(const CpArrayFile* file, size_t* height, size_t* width,
                                  CpError* error) {
  const CpShape shape = cp_shape_squeeze(file->info.shape, 2);
  *height = shape.dims[0];
  *width = shape.dims[1];
  return shape.rank == 2 ? CP_OK
                         : CP_REFUSE(&file->source, error, CP_ERR_FORMAT,
                                     "an image has two axes, but this array has %d", shape.rank);
}

CpStatus cp_array_file_read(CpArrayFile* file, size_t first, size_t count, CpElementType type,
                            void* values, CpError* error) {
  const size_t total = cp_shape_count(&file->info.shape);
  if (first > total || count > total - first) {
    return CP_REFUSE(&file->source, error, CP_ERR_ARGUMENT, "it has only %zu values", total);
  }
  if (file->info.format == CP_ARRAY_AUDIO) {
    return cp_array_audio_read(&file->audio, first, count, type, values, error);
  }
  if (!cp_stored_read(&file->source.stored, &file->info.shape, first, count, type, values)) {
    return CP_REFUSE(&file->source, error, CP_ERR_LIMIT,
                     "it holds values beyond 3.4e38, the range of float32; scale them down");
  }
  return CP_OK;
}

const void* cp_array_file_view(const CpArrayFile* file, CpElementType type) {
  return cp_stored_is_plain(&file->source.stored, type) ? file->source.stored.bytes : NULL;
}

CpStatus cp_array_file_load(CpArrayFile* file, CpElementType type, const void** values,
                            CpError* error) {
  *values = file->copies[type] ? file->copies[type] : cp_array_file_view(file, type);
  if (*values) {
    return CP_OK;
  }
  const size_t count = cp_shape_count(&file->info.shape);
  void* copy = NULL;
  CpStatus status = cp_array_allocate(file->source.path, count, type, &copy, error);
  if (status == CP_OK) {
    status = cp_array_file_read(file, 0, count, type, copy, error);
  }
  if (status != CP_OK) {
    free(copy);
    return status;
  }
  *values = file->copies[type] = copy;
  return CP_OK;
}
