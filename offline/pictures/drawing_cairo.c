#include "offline/pictures/drawing_cairo.h"

#include "base/error.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

enum {
  INK = 38, // Its level of grey
  INK_SHADES = 256 - CP_PALETTE_COLOURS,
  CHUNK_BYTES = 1 << 16, // Each costs two calls to the system
  TICK = 6,
  TEXT_SIZE = 17,
  TITLE_SIZE = 22,
  TITLE_WIDTH = 900,
};

void cp_draw_use_ink(cairo_t* pen) {
  cairo_set_source_rgb(pen, INK / 255.0, INK / 255.0, INK / 255.0);
  cairo_set_line_width(pen, 1);
}

void cp_draw_text(cairo_t* pen, const char* text, double x, double y, double anchor, double angle) {
  cairo_text_extents_t extents;
  cairo_text_extents(pen, text, &extents);
  cairo_save(pen);
  cairo_translate(pen, x, y);
  cairo_rotate(pen, angle);
  cairo_move_to(pen, round(-anchor * extents.x_advance), round(0.35 * TEXT_SIZE));
  cairo_show_text(pen, text);
  cairo_restore(pen);
}

/// The `rank`th of ... 0.5, 1, 2, 5, 10 ..., where 1 has rank 0.
static double round_number(int rank) {
  const int decade = (int)floor(rank / 3.0);
  return (const double[]){1, 2, 5}[rank - 3 * decade] * pow(10, decade);
}

static int rank_above(double value) {
  int rank = 3 * (int)floor(log10(value));
  while (round_number(rank) < value) {
    ++rank;
  }
  return rank;
}

int cp_find_ticks(const CpAxis* axis, double* ticks) {
  const double least =
      (axis->high - axis->low) / (axis->max_ticks ? axis->max_ticks : CP_MAX_TICKS - 2);
  const double step = round_number(rank_above(axis->is_whole ? fmax(least, 1) : least));
  int count = 0;
  for (; count < CP_MAX_TICKS; ++count) {
    ticks[count] = axis->is_logarithmic ? round_number(rank_above(axis->low) + count)
                                        : (ceil(axis->low / step) + count) * step;
    if (ticks[count] > axis->high + 1e-6 * step) {
      break;
    }
  }
  return count;
}

void cp_draw_axis(cairo_t* pen, const CpAxis* axis, CpEdge edge) {
  double ticks[CP_MAX_TICKS];
  const int n_ticks = cp_find_ticks(axis, ticks);
  for (int i = 0; i < n_ticks; ++i) {
    const double share = cp_axis_share(axis, ticks[i]);
    const double x = floor(edge.x + share * edge.run_x) + 0.5; // On a pixel's middle, for sharpness
    const double y = floor(edge.y + share * edge.run_y) + 0.5;
    cairo_move_to(pen, x, y);
    cairo_rel_line_to(pen, TICK * edge.out_x, TICK * edge.out_y);
    cairo_stroke(pen);
    char text[32];
    snprintf(text, sizeof text, "%.9g", ticks[i]);
    cp_draw_text(pen, text, x + 2 * TICK * edge.out_x, y + 3 * TICK * edge.out_y,
                 (1 - edge.out_x) / 2, 0);
  }
  cp_draw_text(pen, axis->label, edge.x + edge.run_x / 2 + edge.label_distance * edge.out_x,
               edge.y + edge.run_y / 2 + edge.label_distance * edge.out_y, 0.5,
               atan2(edge.run_y, edge.run_x));
}

void cp_draw_heading(cairo_t* pen, const char* title, const char* caption) {
  cairo_save(pen);
  cp_draw_text(pen, caption, CP_PLOT_LEFT + CP_PLOT_WIDTH, 0.6 * CP_PLOT_TOP, 1, 0);
  cairo_rectangle(pen, CP_PLOT_LEFT, 0, TITLE_WIDTH, CP_PLOT_TOP);
  cairo_clip(pen);
  cairo_set_font_size(pen, TITLE_SIZE);
  cp_draw_text(pen, title, CP_PLOT_LEFT, 0.6 * CP_PLOT_TOP, 0, 0);
  cairo_restore(pen);
}

static void set_palette(png_structp png, png_infop info, const CpDrawing* drawing) {
  png_color palette[CP_PALETTE_COLOURS + INK_SHADES];
  memcpy(palette, drawing->palette, CP_PALETTE_COLOURS * sizeof *palette);
  for (int i = 0; i < INK_SHADES; ++i) {
    const png_byte grey = (png_byte)(255 - (255 - INK) * i / (INK_SHADES - 1));
    palette[CP_PALETTE_COLOURS + i] = (png_color){grey, grey, grey};
  }
  png_set_PLTE(png, info, palette, CP_PALETTE_COLOURS + INK_SHADES);
}

/// `drawn` has a pixel's colour, or with a palette, how much ink covers it.
static void make_row(const CpDrawing* drawing, const uint8_t* drawn, int y, uint8_t* row) {
  if (drawing->palette) {
#pragma omp simd
    for (int x = 0; x < CP_PICTURE_WIDTH; ++x) {
      row[x] = (uint8_t)(CP_PALETTE_COLOURS + drawn[x] / (256 / INK_SHADES));
    }
    drawing->fill(row, y, drawing->subject);
    return;
  }
  for (int x = 0; x < CP_PICTURE_WIDTH; ++x) {
    const uint32_t pixel = ((const uint32_t*)drawn)[x];
    *row++ = (uint8_t)(pixel >> 16U);
    *row++ = (uint8_t)(pixel >> 8U);
    *row++ = (uint8_t)pixel;
  }
}

/// Neighbours differ by little, so coding just those differences and their runs is both quicker and
/// smaller than the search for matches that the writers of cairo and libpng would make.
static void encode(png_structp png, png_infop info, const CpDrawing* drawing,
                   cairo_surface_t* surface) {
  png_set_IHDR(png, info, CP_PICTURE_WIDTH, CP_PICTURE_HEIGHT, 8,
               drawing->palette ? PNG_COLOR_TYPE_PALETTE : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  if (drawing->palette) {
    set_palette(png, info, drawing);
  }
  png_set_check_for_invalid_index(png, 0);
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
  png_set_compression_strategy(png, Z_RLE);
  png_set_compression_buffer_size(png, CHUNK_BYTES);
  png_write_info(png, info);
  cairo_surface_flush(surface);
  const uint8_t* drawn = cairo_image_surface_get_data(surface);
  for (int y = 0; y < CP_PICTURE_HEIGHT; ++y, drawn += cairo_image_surface_get_stride(surface)) {
    uint8_t row[3 * CP_PICTURE_WIDTH];
    make_row(drawing, drawn, y, row);
    png_write_row(png, row);
  }
  png_write_end(png, info);
}

static void give_up(png_structp png, png_const_charp cause) {
  (void)cause;
  png_longjmp(png, 1);
}

static bool try_to_encode(png_structp png, png_infop info, const CpDrawing* drawing,
                          cairo_surface_t* surface) {
  if (setjmp(png_jmpbuf(png))) {
    return false;
  }
  encode(png, info, drawing, surface);
  return true;
}

static cairo_status_t write_png(const CpDrawing* drawing, cairo_surface_t* surface, FILE* stream) {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, give_up, NULL);
  png_infop info = png_create_info_struct(png);
  png_init_io(png, stream);
  const bool is_written = info && try_to_encode(png, info, drawing, surface);
  png_destroy_write_struct(&png, &info);
  // The stream's owner finds any error of writing, with its cause
  return is_written || ferror(stream) ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_NO_MEMORY;
}

CpStatus cp_drawing_write(const CpDrawing* drawing, FILE* stream, const char* path,
                          CpError* error) {
  cairo_surface_t* const surface = cairo_image_surface_create(
      drawing->palette ? CAIRO_FORMAT_A8 : CAIRO_FORMAT_RGB24, CP_PICTURE_WIDTH, CP_PICTURE_HEIGHT);
  cairo_t* const pen = cairo_create(surface);
  if (cairo_status(pen) == CAIRO_STATUS_SUCCESS) {
    if (!drawing->palette) {
      cairo_set_source_rgb(pen, 1, 1, 1);
      cairo_paint(pen);
    }
    cp_draw_use_ink(pen);
    cairo_select_font_face(pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(pen, TEXT_SIZE);
    drawing->paint(pen, drawing->subject);
  }
  cairo_status_t status = cairo_status(pen);
  if (status == CAIRO_STATUS_SUCCESS) {
    status = write_png(drawing, surface, stream);
  }
  cairo_destroy(pen);
  cairo_surface_destroy(surface);
  if (status != CAIRO_STATUS_SUCCESS) {
    return CP_FAIL(error, CP_ERR_IO, "%s: cannot be drawn: %s", path,
                   cairo_status_to_string(status));
  }
  return CP_OK;
}

CpStatus cp_draw_png(void (*paint)(cairo_t* pen, const void* subject), const void* subject,
                     FILE* stream, const char* path, CpError* error) {
  return cp_drawing_write(&(CpDrawing){paint, .subject = subject}, stream, path, error);
}
