// A score as the follower hears it: a chain of events, each the notes that start together.
#ifndef COLLAPARTE_FOLLOW_EVENTS_H
#define COLLAPARTE_FOLLOW_EVENTS_H

#include "collaparte/score.h"
#include "gpu/lattice/layout.h"

typedef struct {
  const CpScore* score;
  CpEvent* list;
  double* quarters; ///< Where each starts, and after them where the score ends
  int count;
} CpEvents;

/// `transpose` is in semitones. The score must outlive the events.
CpStatus cp_events_init(CpEvents* events, const CpScore* score, int transpose, CpError* error);
void cp_events_clear(CpEvents* events);

/// The first event at or after a position, or else the last.
int cp_events_find(const CpEvents* events, double quarter);

#endif
