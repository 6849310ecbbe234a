// An array written to a file that appears whole or not at all.
#ifndef COLLAPARTE_IO_ARRAYS_OUTPUT_H
#define COLLAPARTE_IO_ARRAYS_OUTPUT_H

#include "io/arrays/array.h"

typedef struct CpArrayOutput CpArrayOutput;

/// A card of a FITS header.
typedef struct {
  const char* name;
  const char* text;    ///< Plain ASCII with no quote, or NULL for a number
  double number;       ///< NaN only takes a carried card away
  const char* comment; ///< May be NULL
} CpFitsKey;

typedef struct {
  CpShape shape;
  CpElementType type; ///< Of the values given. Only .npy and FITS keep float64
  bool is_text;       ///< Haar text, whatever the extension

  const CpFitsHeader* header; ///< To carry over into FITS, or NULL
  const CpFitsKey* keys;      ///< Added to FITS, in place of any carried card of the same name
  size_t n_keys;
} CpArrayLayout;

/// Refuses an extension that stands for no format that can be written.
CpStatus cp_array_output_format(const char* path, CpArrayFormat* format, CpError* error);

/// To call before the work: refuses a path that is one of the `inputs` (of which any may be NULL)
/// under whatever name, is not a plain file, or lies in no folder that can be written.
CpStatus cp_array_output_check(const char* path, const char* const* inputs, size_t n_inputs,
                               CpError* error);

/// Whether two outputs, which need not exist yet, are one file.
bool cp_array_outputs_collide(const char* a, const char* b);

/// `path` must outlive the output. PNG and text are gathered in memory; the rest go to the disk.
CpStatus cp_array_output_open(const char* path, const CpArrayLayout* layout, CpArrayOutput** output,
                              CpError* error);

/// Writes the `count` values from index `first` on. Runs may come in any order, each value once.
CpStatus cp_array_output_write(CpArrayOutput* output, size_t first, size_t count,
                               const void* values, CpError* error);

/// Frees an output, or NULL, given the `status` of the work. The file takes its place only if all
/// is well. Returns the first failure.
CpStatus cp_array_output_close(CpArrayOutput* output, CpStatus status, CpError* error);

/// Opens, writes all the values, and closes.
CpStatus cp_array_save(const char* path, const CpArrayLayout* layout, const void* values,
                       CpError* error);

#endif
