// PNG pictures as arrays of grey levels, with the top row first.
#ifndef COLLAPARTE_IO_ARRAYS_PNG_FILE_H
#define COLLAPARTE_IO_ARRAYS_PNG_FILE_H

#include "io/arrays/source.h"

#define CP_PNG_MAGIC "\x89PNG"

enum {
  CP_PNG_MAX_SIDE = 1000000 // libpng's own limit
};

/// Levels are as stored, up to 255 or 65535. Colour becomes luma; gamma and alpha are ignored.
CpStatus cp_png_read(CpArraySource* source, CpError* error);

/// Whole numbers up to 255 or 65535 stay as they are, so that a picture survives a round trip.
/// Any other array is stretched from black to white, in 8 bits.
CpStatus cp_png_write(FILE* stream, const char* path, size_t height, size_t width,
                      const float* values, CpError* error);

#endif
