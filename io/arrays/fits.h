// FITS images.
#ifndef COLLAPARTE_IO_ARRAYS_FITS_H
#define COLLAPARTE_IO_ARRAYS_FITS_H

#include "io/arrays/output.h"
#include "io/arrays/source.h"

#define CP_FITS_MAGIC "SIMPLE  ="

enum {
  CP_FITS_CARD = 80,
  CP_FITS_BLOCK = 2880, ///< Header and data each fill whole blocks
};

/// Reads the first image of a file.
CpStatus cp_fits_read(CpArraySource* source, CpError* error);

/// A header is carried over only to an array of the same shape, to which its coordinates apply.
void cp_fits_write_header(FILE* stream, const CpArrayLayout* layout);

#endif
