// The events that the follower makes of its scores, each the notes that start together. They form
// a chain for each piece, and one for each of its parts, which may be practised alone.
#ifndef COLLAPARTE_FOLLOW_LATTICE_EVENTS_H
#define COLLAPARTE_FOLLOW_LATTICE_EVENTS_H

#include "collaparte/score.h"
#include "gpu/lattice/layout.h"

typedef struct {
  const CpScore* score;
  int first, last;
  size_t piece;
  int part; ///< A cp_part_code(), or CP_ALL_PARTS
} CpChain;

typedef struct {
  CpLatticeEvent* list;
  double* quarters; ///< Where each starts in its own score
  int count;
  int n_chords;    ///< Those of whole pieces, which come first
  CpChain* chains; ///< One for each piece, and then those of single parts
  size_t n_pieces, n_chains;
  int transpose; ///< Semitones
} CpEvents;

/// `transpose` is in semitones. The scores must outlive the events.
CpStatus cp_events_init(CpEvents* events, const CpScore* const* scores, size_t n_scores,
                        int transpose, CpError* error);
void cp_events_clear(CpEvents* events);

/// The chain that an event belongs to.
const CpChain* cp_events_chain(const CpEvents* events, int event);

/// A chain's first event at or after a position, or else its last.
int cp_events_find(const CpEvents* events, const CpChain* chain, double quarter);

/// A whole piece's last event at or before a position, or else its first.
int cp_events_chord_at(const CpEvents* events, size_t piece, double quarter);

/// Where a player who starts at a position of a piece comes in, with the given part's event first.
CpEntrances cp_events_entrances(const CpEvents* events, size_t piece, int part, double quarter);

#endif
