#include "io/arrays/png_file.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum {
  MAX_PIXELS = 1 << 30,
  BEST_DEFLATE_RATIO = 1032,
  FAST_COMPRESSION = 1,
};

static const double WHOLE_TOLERANCE = 0.1; // Above what float32 transforms do to 16-bit levels

/// What must be freed if libpng jumps out, and why it did.
typedef struct {
  png_structp png;
  png_infop info;
  png_bytep pixels;
  CpError cause;
} Session;

static void on_error(png_structp png, const char* message) {
  cp_explain(png_get_error_ptr(png), "%s", message);
  png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, const char* message) {
  (void)png, (void)message;
}

typedef struct {
  const char* at;
  size_t n_left;
} Cursor;

static void read_bytes(png_structp png, png_bytep bytes, size_t count) {
  Cursor* const cursor = png_get_io_ptr(png);
  if (count > cursor->n_left) {
    png_error(png, "the file is cut short");
  }
  memcpy(bytes, cursor->at, count);
  cursor->at += count;
  cursor->n_left -= count;
}

static int level(png_const_bytep samples, size_t index, size_t size) {
  return size == 2 ? png_get_uint_16(samples + 2 * index) : samples[index];
}

/// ITU-R BT.601, in integers so that a grey stays exactly itself.
static void take_luma(png_const_bytep samples, size_t size, size_t count, float* luma) {
  for (size_t i = 0; i < count; ++i) {
    const int sum = 299 * level(samples, 3 * i, size) + 587 * level(samples, 3 * i + 1, size) +
                    114 * level(samples, 3 * i + 2, size);
    luma[i] = (float)(sum / 1000.0);
  }
}

static CpStatus decode(Session* session, CpArraySource* source, CpError* error) {
  png_struct* const png = session->png;
  png_read_info(png, session->info);
  const size_t height = png_get_image_height(png, session->info);
  const size_t width = png_get_image_width(png, session->info);
  if (height * width > MAX_PIXELS) {
    return CP_REFUSE(source, error, CP_ERR_LIMIT, "it has %zu x %zu pixels; the limit is 2^30",
                     width, height);
  }
  if (height * png_get_rowbytes(png, session->info) / BEST_DEFLATE_RATIO > source->n_bytes) {
    png_error(png, "the file is cut short");
  }
  source->shape = (CpShape){2, {height, width}};
  png_set_expand(png);
  png_set_strip_alpha(png);
  const int n_passes = png_set_interlace_handling(png);
  png_read_update_info(png, session->info);
  const size_t row_bytes = png_get_rowbytes(png, session->info);
  session->pixels = png_malloc(png, height * row_bytes);
  for (size_t row = 0; row < (size_t)n_passes * height; ++row) {
    png_read_row(png, session->pixels + row % height * row_bytes, NULL);
  }
  png_read_end(png, NULL);

  const size_t size = png_get_bit_depth(png, session->info) / 8U;
  if (png_get_channels(png, session->info) == 1) {
    source->stored = (CpStored){
        .bytes = session->pixels, .kind = CP_UNSIGNED, .size = size, .is_big_endian = true};
    source->decoded = session->pixels;
    session->pixels = NULL;
    return CP_OK;
  }
  const CpStatus status = cp_source_make_room(source, CP_FLOAT32, error);
  if (status == CP_OK) {
    take_luma(session->pixels, size, height * width, source->decoded);
  }
  return status;
}

static CpStatus try_to_decode(Session* session, CpArraySource* source, CpError* error) {
  if (setjmp(png_jmpbuf(session->png))) {
    return CP_REFUSE(source, error, CP_ERR_FORMAT, "cannot be read as PNG: %s",
                     session->cause.message);
  }
  return decode(session, source, error);
}

CpStatus cp_png_read(CpArraySource* source, CpError* error) {
  Session session = {0};
  Cursor cursor = {source->bytes, source->n_bytes};
  session.png =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, &session.cause, on_error, ignore_warning);
  session.info = png_create_info_struct(session.png);
  png_set_read_fn(session.png, &cursor, read_bytes);
  const CpStatus status = session.info ? try_to_decode(&session, source, error)
                                       : CP_REFUSE(source, error, CP_ERR_MEMORY, "out of memory");
  png_destroy_read_struct(&session.png, &session.info, NULL);
  free(session.pixels);
  return status;
}

/// A value becomes the level `(value - black) * gain`.
typedef struct {
  double black, gain;
  int n_bits;
} Levels;

static Levels choose_levels(const float* values, size_t count) {
  float min = INFINITY;
  float max = -INFINITY;
  bool is_whole = true;
  for (size_t i = 0; i < count; ++i) {
    if (isfinite(values[i])) {
      min = values[i] < min ? values[i] : min;
      max = values[i] > max ? values[i] : max;
      is_whole = is_whole && fabsf(values[i] - rintf(values[i])) <= WHOLE_TOLERANCE;
    }
  }
  if (is_whole && rintf(min) >= 0 && rintf(max) > 1 && rintf(max) <= UINT16_MAX) {
    return (Levels){0, 1, rintf(max) > UINT8_MAX ? 16 : 8};
  }
  return (Levels){min, max > min ? UINT8_MAX / ((double)max - min) : 0, 8};
}

static void encode(Session* session, size_t height, size_t width, const float* values) {
  png_struct* const png = session->png;
  const Levels levels = choose_levels(values, height * width);
  const unsigned white = (1U << levels.n_bits) - 1;
  png_set_IHDR(png, session->info, (png_uint_32)width, (png_uint_32)height, levels.n_bits,
               PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
               PNG_FILTER_TYPE_DEFAULT);
  png_set_compression_level(png, FAST_COMPRESSION);
  png_set_filter(png, 0, PNG_FILTER_UP);
  png_write_info(png, session->info);
  session->pixels = png_malloc(png, 2 * width);
  for (size_t row = 0; row < height; ++row) {
    for (size_t x = 0; x < width; ++x) {
      const double exact = (*values++ - levels.black) * levels.gain + 0.5;
      const unsigned grey = exact >= white ? white : exact > 0 ? (unsigned)exact : 0; // NaN is 0
      if (levels.n_bits == 16) {
        png_save_uint_16(session->pixels + 2 * x, grey);
      } else {
        session->pixels[x] = (png_byte)grey;
      }
    }
    png_write_row(png, session->pixels);
  }
  png_write_end(png, NULL);
}

static bool try_to_encode(Session* session, size_t height, size_t width, const float* values) {
  if (setjmp(png_jmpbuf(session->png))) {
    return false;
  }
  encode(session, height, width, values);
  return true;
}

CpStatus cp_png_write(FILE* stream, const char* path, size_t height, size_t width,
                      const float* values, CpError* error) {
  Session session = {.cause = {"out of memory"}};
  session.png =
      png_create_write_struct(PNG_LIBPNG_VER_STRING, &session.cause, on_error, ignore_warning);
  session.info = png_create_info_struct(session.png);
  png_init_io(session.png, stream);
  CpStatus status = CP_OK;
  if (!session.info || !try_to_encode(&session, height, width, values)) {
    status = ferror(stream) ? CP_FAIL(error, CP_ERR_IO, "%s: %m", path)
                            : CP_FAIL(error, CP_ERR_IO, "%s: %s", path, session.cause.message);
  }
  png_destroy_write_struct(&session.png, &session.info);
  free(session.pixels);
  return status;
}
