// The chain of events that the follower makes of its scores, each the notes that start together.
#ifndef COLLAPARTE_FOLLOW_LATTICE_EVENTS_H
#define COLLAPARTE_FOLLOW_LATTICE_EVENTS_H

#include "collaparte/score.h"
#include "gpu/lattice/layout.h"

/// A score's stretch of the chain.
typedef struct {
  const CpScore* score;
  int first, last;
} CpPieceEvents;

typedef struct {
  CpLatticeEvent* list;
  double* quarters; ///< Where each starts in its own score
  int count;
  CpPieceEvents* pieces;
  size_t n_pieces;
  int transpose; ///< Semitones
} CpEvents;

/// `transpose` is in semitones. The scores must outlive the events.
CpStatus cp_events_init(CpEvents* events, const CpScore* const* scores, size_t n_scores,
                        int transpose, CpError* error);
void cp_events_clear(CpEvents* events);

/// The piece that an event belongs to.
const CpPieceEvents* cp_events_piece(const CpEvents* events, int event);

/// A piece's first event at or after a position, or else its last.
int cp_events_find(const CpEvents* events, const CpPieceEvents* piece, double quarter);

#endif
