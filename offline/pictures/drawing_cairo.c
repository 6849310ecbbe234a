#include "offline/pictures/drawing_cairo.h"

#include "base/error.h"

#include <png.h>
#include <stdint.h>

enum {
  TICK = 6,
  TEXT_SIZE = 17,
  TITLE_SIZE = 22,
  TITLE_WIDTH = 900,
};

void cp_draw_use_ink(cairo_t* pen) {
  cairo_set_source_rgb(pen, 0.15, 0.15, 0.15);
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

/// Spoils the surface. cairo's own writer has no fast setting, and takes longer than all the rest.
static cairo_status_t write_png(cairo_surface_t* surface, FILE* stream) {
  cairo_surface_flush(surface);
  uint8_t* const bytes = cairo_image_surface_get_data(surface);
  for (size_t i = 0; i < (size_t)CP_PICTURE_WIDTH * CP_PICTURE_HEIGHT; ++i) {
    const uint32_t pixel = ((const uint32_t*)bytes)[i];
    bytes[3 * i] = (uint8_t)(pixel >> 16U);
    bytes[3 * i + 1] = (uint8_t)(pixel >> 8U);
    bytes[3 * i + 2] = (uint8_t)pixel;
  }
  png_image image = {.version = PNG_IMAGE_VERSION,
                     .width = CP_PICTURE_WIDTH,
                     .height = CP_PICTURE_HEIGHT,
                     .format = PNG_FORMAT_RGB,
                     .flags = PNG_IMAGE_FLAG_FAST};
  // The stream's owner finds any error of writing, with its cause
  return png_image_write_to_stdio(&image, stream, false, bytes, 0, NULL) || ferror(stream)
             ? CAIRO_STATUS_SUCCESS
             : CAIRO_STATUS_NO_MEMORY;
}

CpStatus cp_draw_png(void (*paint)(cairo_t* pen, const void* subject), const void* subject,
                     FILE* stream, const char* path, CpError* error) {
  cairo_surface_t* const surface =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, CP_PICTURE_WIDTH, CP_PICTURE_HEIGHT);
  cairo_t* const pen = cairo_create(surface);
  if (cairo_status(pen) == CAIRO_STATUS_SUCCESS) {
    cairo_set_source_rgb(pen, 1, 1, 1);
    cairo_paint(pen);
    cp_draw_use_ink(pen);
    cairo_select_font_face(pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(pen, TEXT_SIZE);
    paint(pen, subject);
  }
  cairo_status_t status = cairo_status(pen);
  if (status == CAIRO_STATUS_SUCCESS) {
    status = write_png(surface, stream);
  }
  cairo_destroy(pen);
  cairo_surface_destroy(surface);
  if (status != CAIRO_STATUS_SUCCESS) {
    return CP_FAIL(error, CP_ERR_IO, "%s: cannot be drawn: %s", path,
                   cairo_status_to_string(status));
  }
  return CP_OK;
}
