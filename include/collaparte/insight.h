// What lies behind the estimates of a follower of CP_METHOD_LATTICE.
#ifndef COLLAPARTE_INSIGHT_H
#define COLLAPARTE_INSIGHT_H

#include "collaparte/follower.h"

CP_BEGIN_DECLS

enum {
  CP_FEATURE_PITCHES = 88, ///< From MIDI note 21 up
  /// The probability that a pitch was struck 0, 1, 2, 3, 4 to 5, 6 to 9 or 10 to 17 hops ago, and
  /// that it is held from earlier
  CP_FEATURE_KINDS = 8,
};

/// Arrays of the caller's that are filled in at each hop. Either may be NULL.
typedef struct {
  float* features; ///< CP_FEATURE_KINDS rows of CP_FEATURE_PITCHES
  float* chances;  ///< That the player is at each event. What is left of 1 is that of being lost
  void (*on_hop)(void* context); ///< Is called when they are ready
  void* context;
} CpObserver;

/// The number of events, which are the notes that start together, in all the follower's scores.
/// It is 0 for another method.
CP_API size_t cp_follower_events(CpFollower* follower);

/// The index of the last event that starts at or before a position.
CP_API size_t cp_follower_event_at(CpFollower* follower, size_t piece, double quarter);

/// Shows every later hop to an observer, which must outlive the follower and replaces any other
/// observer or aligner. A follower on a GPU, or of another method, is refused.
CP_API CpStatus cp_follower_observe(CpFollower* follower, CpObserver* observer, CpError* error);

CP_END_DECLS

#endif
