// The plugin that calls CFITSIO, which brings libcurl with it and is slow to load.
#ifndef COLLAPARTE_IO_ARRAYS_FITS_PLUGIN_H
#define COLLAPARTE_IO_ARRAYS_FITS_PLUGIN_H

#include "io/arrays/source.h"

/// Starts as zeros, and must not move while it is open.
typedef struct {
  bool is_compressed; ///< In tiles, as by fpack
  size_t offset;      ///< Of the values in the file, if not

  void* handle;
  void* bytes;
  size_t n_bytes;
} CpFitsImage;

/// The plugin exports one of these, as `cp_fits_plugin`.
typedef struct {
  /// Finds the first image, and sets the source's shape, its cards, and how values are stored.
  CpStatus (*open)(CpFitsImage* image, CpArraySource* source, CpError* error);
  /// Fills the source's `decoded`.
  CpStatus (*decompress)(CpFitsImage* image, CpArraySource* source, CpElementType type,
                         CpError* error);
  /// Also after a failure to open.
  void (*close)(CpFitsImage* image);
} CpFitsPlugin;

#endif
