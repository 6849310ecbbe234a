// ReMAS parameter files: a list of words that gives a model's sizes and names its binary files.
#ifndef COLLAPARTE_SCORE_REMAS_FILE_H
#define COLLAPARTE_SCORE_REMAS_FILE_H

#include "score/builder.h"

#include <stdint.h>

/// Whether a file's first word starts as a number does.
bool cp_is_remas_file(const uint8_t* bytes, size_t size);

/// Fills in a new builder from the file that was read from `path`. Messages do not name that file.
CpStatus cp_remas_file_read(const uint8_t* bytes, size_t size, const char* path,
                            CpScoreBuilder* builder, CpError* error);
void cp_remas_file_free(CpRemasFile* file);

#endif
