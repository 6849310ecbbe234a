// What the accompanist plays of one piece: its MIDI messages in order, each with the place up to
// which it is in force. To start in the middle is to send those that are in force there.
#ifndef COLLAPARTE_CONDUCT_ACCOMPANIMENT_PART_H
#define COLLAPARTE_CONDUCT_ACCOMPANIMENT_PART_H

#include "collaparte/accompanist.h"

typedef struct {
  double quarter;
  double until_quarter; ///< A note's end, or the next change of a setting
  uint32_t order;       ///< Among those at one place
  uint8_t midi[CP_MAX_MIDI_BYTES];
} CpPlayedMessage;

typedef struct {
  CpPlayedMessage* items;
  size_t n_items;
  double* block_until; ///< The latest `until_quarter` in each block of items
} CpPlayedPart;

/// Fills a part for each piece. They start as zeros, and must be cleared even if this fails, which
/// is for lack of memory. Notes of one key never overlap.
bool cp_played_parts_init(CpPlayedPart* parts, const CpAccompaniment* pieces, size_t n_pieces);
void cp_played_part_clear(CpPlayedPart* part);

/// The first item from `from` and before `end` that is still in force after a place, or `end`.
/// Real-time safe.
size_t cp_played_part_in_force(const CpPlayedPart* part, size_t from, size_t end, double quarter);

#endif
