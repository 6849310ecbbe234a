// An array read from a file: .npy, FITS, PNG, audio, Haar binary or text, or raw float32.
// Values come row after row, whatever the file's order and type. A blank is NaN.
#ifndef COLLAPARTE_IO_ARRAYS_FILE_H
#define COLLAPARTE_IO_ARRAYS_FILE_H

#include "io/arrays/array.h"

typedef struct CpArrayFile CpArrayFile;

/// What a file does not say of itself.
typedef struct {
  const char* shape; ///< --shape, such as "480x640", for raw float32. NULL takes a square
  int channel;       ///< Of audio, from 1; 0 takes the mean of all
  bool is_vector;    ///< Whether raw data with no shape has one axis, and is no square
  /// Told what had to be assumed of the file, or is left out of it. May be NULL.
  void (*on_note)(const char* text);
} CpArrayHints;

/// `path` must outlive the file. `hints` may be NULL.
CpStatus cp_array_file_open(const char* path, const CpArrayHints* hints, CpArrayFile** file,
                            CpError* error);
void cp_array_file_free(CpArrayFile* file);

/// Lives as long as the file. The shape is exact, for audio too.
const CpArrayInfo* cp_array_file_info(const CpArrayFile* file);

/// Refuses an array that is not two-dimensional, leaving aside further axes of length 1.
CpStatus cp_array_file_image_size(const CpArrayFile* file, size_t* height, size_t* width,
                                  CpError* error);

/// Converts the `count` values from index `first` on. Audio is quick only when read in order.
CpStatus cp_array_file_read(CpArrayFile* file, size_t first, size_t count, CpElementType type,
                            void* values, CpError* error);

/// All the values, if they can be had as `type` with no copy, however large the file; or NULL.
/// They are aligned only to their own size, and live as long as the file.
const void* cp_array_file_view(const CpArrayFile* file, CpElementType type);

/// All the values: the view if there is one, or else a copy that lives as long as the file.
CpStatus cp_array_file_load(CpArrayFile* file, CpElementType type, const void** values,
                            CpError* error);

#endif
