// The interface that each method of following implements.
#ifndef COLLAPARTE_FOLLOW_METHOD_H
#define COLLAPARTE_FOLLOW_METHOD_H

#include "collaparte/follower.h"

#include <string.h>

/// After a longer gap in the input, the tempo says little of the place.
enum {
  CP_MAX_BLIND_S = 10
};

/// Whether a confidence is enough not to be searching. It takes more to end a search.
static inline bool cp_is_found(CpState before, double confidence) {
  return confidence > (before == CP_SEARCHING ? 0.5 : 0.05);
}

/// Fills in as much of a caller's findings as their size says.
static inline void cp_findings_copy(CpFindings* to, CpFindings from) {
  from.size = to->size < sizeof from ? to->size : sizeof from;
  memcpy(to, &from, from.size);
}

/// The public calls of the same names. Each method's own struct starts with this.
struct CpFollower {
  size_t (*frames)(const CpFollower* follower, size_t n_hops);
  /// As cp_follower_hear_many(), for at most `batch_hops`.
  CpStatus (*hear_batch)(CpFollower* follower, const float* samples, size_t n_hops,
                         CpEstimate* estimates, CpError* error);
  /// A `piece` that it does not have means the present one.
  void (*locate)(CpFollower* follower, size_t piece, double quarter, double bpm);
  void (*skip)(CpFollower* follower, uint64_t frames);
  void (*free)(CpFollower* follower);
  size_t batch_hops;
  CpDevice device;
  void (*discount)(CpFollower* follower, const CpMidiMessage* message); ///< May be NULL
  void (*play)(CpFollower* follower, const CpMidiMessage* message);     ///< May be NULL
  void (*adopt)(CpFollower* follower, const CpFindings* findings);      ///< May be NULL
  CpFindings (*findings)(const CpFollower* follower, size_t hops_ago);  ///< May be NULL
  void (*miss)(CpFollower* follower, double seconds);                   ///< May be NULL
  /// Called just after `locate` to the onset and tempo of an estimate that is not CP_WAITING.
  void (*take_up)(CpFollower* follower, const CpEstimate* estimate);
};

/// The findings as of one of the last `batch_hops` hops; 0 is the last.
CpFindings cp_follower_past_findings(const CpFollower* follower, size_t hops_ago);

#endif
