// WAV, AIFF, FLAC and their kin, through libsndfile, which starts at once and knows their length.
#ifndef COLLAPARTE_IO_AUDIO_PLAIN_FILE_H
#define COLLAPARTE_IO_AUDIO_PLAIN_FILE_H

#include "io/audio/decoder.h"

/// Its `open` succeeds without setting the decoder's state if the file is of another kind.
extern const CpDecoding cp_plain_file;

#endif
