// NumPy's .npy files, versions 1 to 3.
#ifndef COLLAPARTE_IO_ARRAYS_NPY_H
#define COLLAPARTE_IO_ARRAYS_NPY_H

#include "io/arrays/source.h"

#define CP_NPY_MAGIC "\x93NUMPY"

CpStatus cp_npy_read(CpArraySource* source, CpError* error);
void cp_npy_write_header(FILE* stream, const CpShape* shape, CpElementType type);

#endif
