// Little-endian float32, row after row, with no header.
#ifndef COLLAPARTE_IO_ARRAYS_RAW_FILE_H
#define COLLAPARTE_IO_ARRAYS_RAW_FILE_H

#include "io/arrays/source.h"

/// `shape` is such as "480x640" or "480,640", and must fill the file exactly.
/// NULL takes a square, or a vector.
CpStatus cp_raw_read(CpArraySource* source, const char* shape, bool is_vector, CpError* error);

#endif
