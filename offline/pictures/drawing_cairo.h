// Text, axes and the PNG file itself, for the pictures of the cairo plugin.
#ifndef COLLAPARTE_OFFLINE_PICTURES_DRAWING_CAIRO_H
#define COLLAPARTE_OFFLINE_PICTURES_DRAWING_CAIRO_H

#include "collaparte/status.h"
#include "offline/pictures/axis.h"

#include <cairo.h>
#include <stdint.h>
#include <stdio.h>

enum {
  CP_MAX_TICKS = 16
};

/// Where an axis starts, how far it runs, and which way its ticks point.
typedef struct {
  double x, y, run_x, run_y, out_x, out_y;
  double label_distance;
} CpEdge;

enum {
  CP_PALETTE_COLOURS = 224, ///< The rest of its 256 are for shades of the ink
};

/// Has `paint` draw on a white picture, with the ink and font set. `path` is for messages.
CpStatus cp_draw_png(void (*paint)(cairo_t* pen, const void* subject), const void* subject,
                     FILE* stream, const char* path, CpError* error);

typedef struct {
  void (*paint)(cairo_t* pen, const void* subject);
  /// If not NULL, the picture has a palette, which leaves a third of the bytes to compress. `paint`
  /// then has only the ink, and `fill` puts the palette's indices over each row of what it drew.
  const uint8_t (*palette)[3];
  void (*fill)(uint8_t* row, int y, const void* subject);
  const void* subject;
} CpDrawing;

/// The same for a picture that may have a palette.
CpStatus cp_drawing_write(const CpDrawing* drawing, FILE* stream, const char* path, CpError* error);

/// Takes up the colour and width of text and frames.
void cp_draw_use_ink(cairo_t* pen);

/// Writes UTF-8 level with the point, which lies at `anchor` of its width.
void cp_draw_text(cairo_t* pen, const char* text, double x, double y, double anchor, double angle);
void cp_draw_heading(cairo_t* pen, const char* title, const char* caption);
void cp_draw_axis(cairo_t* pen, const CpAxis* axis, CpEdge edge);

/// Finds up to CP_MAX_TICKS round values on an axis, and returns how many.
int cp_find_ticks(const CpAxis* axis, double* ticks);

#endif
