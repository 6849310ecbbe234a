// The two formats of the Haar tool in github.com/oshkosher/Wavelets.
#ifndef COLLAPARTE_IO_ARRAYS_HAAR_FILE_H
#define COLLAPARTE_IO_ARRAYS_HAAR_FILE_H

#include "io/arrays/source.h"

#define CP_HAAR_MAGIC "binary"

/// "binary \n", the width and height as int32, and then float32 row after row.
CpStatus cp_haar_binary_read(CpArraySource* source, CpError* error);
void cp_haar_binary_write_header(FILE* stream, size_t height, size_t width);

/// Whether the file starts with "WIDTH cols HEIGHT rows".
bool cp_haar_text_is_there(const CpArraySource* source);

/// After that line, numbers with any white space between them.
CpStatus cp_haar_text_read(CpArraySource* source, CpError* error);
void cp_haar_text_write(FILE* stream, size_t height, size_t width, const float* values);

#endif
