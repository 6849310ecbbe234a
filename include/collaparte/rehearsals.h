// Rehearsals: a soloist's timing in earlier takes of one piece, for the conductor to expect again.
//
//     ... cp_rehearsals_hear(rehearsals, &estimate) for each estimate of a take ...
//     cp_rehearsals_end_take(rehearsals);
//     cp_conductor_expect(conductor, piece, rehearsals, &error);
#ifndef COLLAPARTE_REHEARSALS_H
#define COLLAPARTE_REHEARSALS_H

#include "collaparte/follower.h"

CP_BEGIN_DECLS

enum {
  CP_REMEMBERED_TAKES = 8 ///< For each note. A later take replaces the oldest
};

typedef struct CpRehearsals CpRehearsals;

/// A place where the soloist has a note or chord.
typedef struct {
  double quarter;
  int pitch; ///< The highest
  int n_paces;
  /// Seconds a quarter up to their next note, oldest first. All are scaled to the latest tempo
  double paces[CP_REMEMBERED_TAKES];
} CpRehearsedOnset;

/// Begins with nothing learnt. `solo` holds the followed parts alone, and must outlive them.
CP_API CpStatus cp_rehearsals_new(const CpScore* solo, CpRehearsals** rehearsals, CpError* error);
/// Makes rehearsals of their own, with all that is learnt and the take under way.
CP_API CpStatus cp_rehearsals_copy(const CpRehearsals* rehearsals, CpRehearsals** copy,
                                   CpError* error);
CP_API void cp_rehearsals_free(CpRehearsals* rehearsals);

/// Takes the next estimate of a take, a follower's or an aligner's, made `seconds` into it. Leave
/// out those of other pieces. It is real-time safe, and a conductor may be using the rehearsals.
CP_API void cp_rehearsals_hear(CpRehearsals* rehearsals, const CpEstimate* estimate,
                               double seconds);

/// Learns from what was heard, but for its stops and restarts, and returns how many notes it timed.
/// No conductor may be using the rehearsals meanwhile.
CP_API size_t cp_rehearsals_end_take(CpRehearsals* rehearsals);

/// All that was learnt, in order of place: for a host to store, and to put its paces back into.
CP_API CpRehearsedOnset* cp_rehearsals_onsets(CpRehearsals* rehearsals, size_t* count);

CP_END_DECLS

#endif
