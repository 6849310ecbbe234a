#include "io/arrays/output.h"

#include "io/arrays/fits.h"
#include "io/arrays/haar_file.h"
#include "io/arrays/npy.h"
#include "io/arrays/png_file.h"
#include "io/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  BLOCK_VALUES = 1 << 16 // Converted at once on their way to the disk
};

struct CpArrayOutput {
  CpWholeFile file;
  CpArrayFormat format;
  CpElementType given, stored;
  size_t count, n_written;
  size_t height, width; ///< In the formats that hold only an image
  size_t offset;        ///< Of the values in the file
  void* buffer;         ///< All the values if they are gathered, or else a block
};

CpStatus cp_array_output_format(const char* path, CpArrayFormat* format, CpError* error) {
  if (!cp_array_format_by_name(path, format) || *format == CP_ARRAY_AUDIO) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "%s: the extension names no output format; use .npy, .fits, .png, .txt, .data "
                   "or .raw",
                   path);
  }
  return CP_OK;
}

static bool is_same_entry(const struct stat* a, const struct stat* b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

CpStatus cp_array_output_check(const char* path, const char* const* inputs, size_t n_inputs,
                               CpError* error) {
  char copy[PATH_MAX];
  snprintf(copy, sizeof copy, "%s", path);
  struct stat entry;
  const bool exists = stat(path, &entry) == 0;
  if (exists && !S_ISREG(entry.st_mode)) {
    return CP_FAIL(error, CP_ERR_IO, "%s: it exists, and is not a plain file", path);
  }
  for (size_t i = 0; exists && i < n_inputs; ++i) {
    struct stat input;
    if (inputs[i] && stat(inputs[i], &input) == 0 && is_same_entry(&input, &entry)) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "%s: the output would replace the input %s", path,
                     inputs[i]);
    }
  }
  if ((exists ? access(path, W_OK) != 0 : errno != ENOENT) || access(dirname(copy), W_OK) != 0) {
    return CP_FAIL(error, CP_ERR_IO, "%s: cannot be written: %m", path);
  }
  return CP_OK;
}

bool cp_array_outputs_collide(const char* a, const char* b) {
  struct stat files[2];
  if (stat(a, &files[0]) == 0 && stat(b, &files[1]) == 0) { // Either may be a link
    return is_same_entry(&files[0], &files[1]);
  }
  char copies[2][PATH_MAX];
  struct stat folders[2];
  snprintf(copies[0], PATH_MAX, "%s", a);
  snprintf(copies[1], PATH_MAX, "%s", b);
  return strcmp(basename(copies[0]), basename(copies[1])) == 0 &&
         stat(dirname(copies[0]), &folders[0]) == 0 && stat(dirname(copies[1]), &folders[1]) == 0 &&
         is_same_entry(&folders[0], &folders[1]);
}

static bool is_gathered(const CpArrayOutput* output) {
  return output->format == CP_ARRAY_PNG || output->format == CP_ARRAY_HAAR_TEXT;
}

static CpStatus find_sides(CpArrayOutput* output, const char* path, CpShape shape, CpError* error) {
  shape = cp_shape_squeeze(shape, 2);
  if (shape.rank > 2) {
    return CP_FAIL(error, CP_ERR_ARGUMENT,
                   "%s: the format holds two axes, but the result has %d; use .npy or .fits", path,
                   shape.rank);
  }
  output->width = shape.dims[shape.rank - 1];
  output->height = output->count / output->width;
  const size_t limit = output->format == CP_ARRAY_PNG ? CP_PNG_MAX_SIDE : INT32_MAX;
  if (MAX(output->height, output->width) > limit) {
    return CP_FAIL(error, CP_ERR_LIMIT,
                   "%s: the result is %zu x %zu, but the format's sides end at %zu; use .npy or "
                   ".fits",
                   path, output->height, output->width, limit);
  }
  return CP_OK;
}

/// Writes the header and claims the room, so that a full disk shows before the work.
static CpStatus begin(CpArrayOutput* output, const CpArrayLayout* layout, CpError* error) {
  FILE* const stream = output->file.stream;
  size_t n_bytes = output->count * cp_element_bytes(output->stored);
  if (output->format == CP_ARRAY_NPY) {
    cp_npy_write_header(stream, &layout->shape, layout->type);
  } else if (output->format == CP_ARRAY_FITS) {
    cp_fits_write_header(stream, layout);
    n_bytes = roundup(n_bytes, CP_FITS_BLOCK);
  } else if (output->format == CP_ARRAY_HAAR_BINARY) {
    cp_haar_binary_write_header(stream, output->height, output->width);
  }
  output->offset = (size_t)ftell(stream);
  const off_t size = (off_t)(output->offset + n_bytes);
  if (fflush(stream) != 0 || (fallocate(fileno(stream), 0, 0, size) != 0 &&
                              (errno != EOPNOTSUPP || ftruncate(fileno(stream), size) != 0))) {
    return CP_FAIL(error, CP_ERR_IO, "%s: cannot write %.1f MiB: %m", output->file.path,
                   (double)size / (1 << 20));
  }
  return CP_OK;
}

static CpStatus prepare(CpArrayOutput* output, const char* path, const CpArrayLayout* layout,
                        CpError* error) {
  output->format = CP_ARRAY_HAAR_TEXT;
  CpStatus status = layout->is_text ? CP_OK : cp_array_output_format(path, &output->format, error);
  const bool is_general = output->format == CP_ARRAY_NPY || output->format == CP_ARRAY_FITS;
  output->given = layout->type;
  output->stored = is_general ? layout->type : CP_FLOAT32;
  output->count = cp_shape_count(&layout->shape);
  if (status == CP_OK && !is_general && output->format != CP_ARRAY_RAW) {
    status = find_sides(output, path, layout->shape, error);
  }
  if (status == CP_OK) {
    status = cp_array_allocate(path, is_gathered(output) ? output->count : BLOCK_VALUES,
                               output->stored, &output->buffer, error);
  }
  if (status == CP_OK) {
    status = cp_whole_file_open(path, &output->file, error);
    output->file.skips_sync = true;
  }
  return status != CP_OK || is_gathered(output) ? status : begin(output, layout, error);
}

CpStatus cp_array_output_open(const char* path, const CpArrayLayout* layout, CpArrayOutput** output,
                              CpError* error) {
  *output = calloc(1, sizeof **output);
  if (!*output) {
    return CP_FAIL(error, CP_ERR_MEMORY, "%s: out of memory", path);
  }
  const CpStatus status = prepare(*output, path, layout, error);
  if (status != CP_OK) {
    cp_array_output_close(*output, status, NULL);
    *output = NULL;
  }
  return status;
}

static CpStatus put(const CpArrayOutput* output, size_t first, size_t count, const char* bytes,
                    CpError* error) {
  const size_t size = cp_element_bytes(output->stored);
  for (size_t done = 0; done < count * size;) {
    const ssize_t n_put = pwrite(fileno(output->file.stream), bytes + done, count * size - done,
                                 (off_t)(output->offset + first * size + done));
    if (n_put < 0) {
      return CP_FAIL(error, CP_ERR_IO, "%s: %m", output->file.path);
    }
    done += (size_t)n_put;
  }
  return CP_OK;
}

CpStatus cp_array_output_write(CpArrayOutput* output, size_t first, size_t count,
                               const void* values, CpError* error) {
  if (first > output->count || count > output->count - first) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s: it has room for only %zu values", output->file.path,
                   output->count);
  }
  output->n_written += count;
  const CpShape shape = {1, {count}};
  CpStored given = cp_stored_floats(values, output->given);
  given.is_big_endian = output->format == CP_ARRAY_FITS; // Swapping bytes is its own inverse
  if (is_gathered(output)) {
    cp_stored_read(&given, &shape, 0, count, CP_FLOAT32, (float*)output->buffer + first);
    return CP_OK;
  }
  if (cp_stored_is_plain(&given, output->stored)) {
    return put(output, first, count, values, error);
  }
  CpStatus status = CP_OK;
  for (size_t done = 0; done < count && status == CP_OK; done += BLOCK_VALUES) {
    const size_t n_values = MIN((size_t)BLOCK_VALUES, count - done);
    cp_stored_read(&given, &shape, done, n_values, output->stored, output->buffer);
    status = put(output, first + done, n_values, output->buffer, error);
  }
  return status;
}

static CpStatus finish(const CpArrayOutput* output, CpError* error) {
  const CpWholeFile* const file = &output->file;
  if (output->n_written != output->count) {
    return CP_FAIL(error, CP_ERR_ARGUMENT, "%s: %zu of its %zu values were written", file->path,
                   output->n_written, output->count);
  }
  if (output->format == CP_ARRAY_HAAR_TEXT) {
    cp_haar_text_write(file->stream, output->height, output->width, output->buffer);
  }
  return output->format == CP_ARRAY_PNG ? cp_png_write(file->stream, file->path, output->height,
                                                       output->width, output->buffer, error)
                                        : CP_OK;
}

CpStatus cp_array_output_close(CpArrayOutput* output, CpStatus status, CpError* error) {
  if (!output) {
    return status;
  }
  if (output->file.stream) {
    status =
        cp_whole_file_close(&output->file, status == CP_OK ? finish(output, error) : status, error);
  }
  free(output->buffer);
  free(output);
  return status;
}

CpStatus cp_array_save(const char* path, const CpArrayLayout* layout, const void* values,
                       CpError* error) {
  CpArrayOutput* output = NULL;
  CpStatus status = cp_array_output_open(path, layout, &output, error);
  if (status == CP_OK) {
    status = cp_array_output_write(output, 0, cp_shape_count(&layout->shape), values, error);
  }
  return cp_array_output_close(output, status, error);
}
