// The MusicXML reader: a plain or compressed file is read as a sheet and unrolled into a builder.
#ifndef COLLAPARTE_SCORE_MUSICXML_MUSICXML_H
#define COLLAPARTE_SCORE_MUSICXML_MUSICXML_H

#include "score/builder.h"

bool cp_is_musicxml(const uint8_t* bytes, size_t size);

/// Adds a file's music to a new builder. Messages do not name the file.
CpStatus cp_musicxml_read(const uint8_t* bytes, size_t size, CpScoreBuilder* builder,
                          CpError* error);

#endif
