// MIDI files spelled out byte by byte, with 96 (hex 60) ticks to the quarter.
//
// Words are hex bytes or 'text'. Braces enclose a chunk's body, and put its length first.
#ifndef COLLAPARTE_TESTS_SCORE_MIDI_BYTES_H
#define COLLAPARTE_TESTS_SCORE_MIDI_BYTES_H

#include "collaparte/score.h"

#include <stdint.h>

#define HEADER(format, n_tracks) "'MThd' {00 0" #format " 00 0" #n_tracks " 00 60}"
#define TRACK(events) "'MTrk' {" events " 00 FF 2F 00}"
#define ONE_TRACK(events) HEADER(0, 1) TRACK(events)
/// Middle C and the D above it, a quarter each.
#define TWO_NOTES " 00 90 3C 40 60 80 3C 00 00 90 3E 40 60 80 3E 00 "

typedef struct {
  uint8_t* data;
  size_t size;
  size_t chunk_start;
} CpBytes;

/// Appends to `bytes`, which starts as zeros. Free `data` when done.
__attribute__((format(printf, 2, 3))) void cp_bytes_add(CpBytes* bytes, const char* format, ...);

/// Appends a variable-length number.
void cp_bytes_add_number(CpBytes* bytes, uint32_t number);

/// Frees the bytes and returns their score, or fails the test.
CpScore* cp_bytes_to_score(CpBytes* bytes);

/// The score of a spelled file.
CpScore* cp_spelled_score(const char* spelling);

#endif
