// The aligner: where the player was at each hop, in the light of the whole recording.
//
//   cp_aligner_new(follower, NULL, &aligner, &error);
//   ... cp_follower_hear_many() until the recording ends ...
//   cp_aligner_finish(aligner, &error);
//   for (CpEstimate estimate; cp_aligner_next(aligner, &estimate, NULL);) { ... }
#ifndef COLLAPARTE_ALIGNER_H
#define COLLAPARTE_ALIGNER_H

#include "collaparte/insight.h"

CP_BEGIN_DECLS

enum {
  CP_MAX_ALIGNED_HOURS = 24
};

typedef struct CpAligner CpAligner;

/// Listens to all that a new follower hears, which takes about 100 MB an hour. The follower must be
/// as cp_follower_observe() asks, outlive the aligner, and never skip. `observer` may be NULL.
CP_API CpStatus cp_aligner_new(CpFollower* follower, CpObserver* observer, CpAligner** aligner,
                               CpError* error);
CP_API void cp_aligner_free(CpAligner* aligner);

/// Stops listening and aligns what was heard. Call it once, before the calls below.
CP_API CpStatus cp_aligner_finish(CpAligner* aligner, CpError* error);

/// How many times an event was played. It is 0 if the recording does not hold the score's music.
CP_API size_t cp_aligner_onsets(const CpAligner* aligner);

/// Gives each hop's estimate in turn, and then returns false. `level_db` is NAN. An onset shows in
/// the nearest hop, so `onset_age_s` may be half a hop below 0. `chances` is NULL, or is filled in
/// as an observer's is.
CP_API bool cp_aligner_next(CpAligner* aligner, CpEstimate* estimate, float* chances);

/// When a note was struck, in seconds from the start of the recording; or NAN if its own attack was
/// not heard. Of the times that it was played, this is the one whose event is close to `near_s`.
CP_API double cp_aligner_note_seconds(const CpAligner* aligner, size_t piece, const CpNote* note,
                                      double near_s);

/// Gives the offset and the part of most of the onsets, and returns the piece that they are in.
CP_API size_t cp_aligner_findings(const CpAligner* aligner, CpFindings* findings);

/// What lies before, between or after the passages that were placed.
typedef struct {
  uint32_t size;       ///< The caller sets this to sizeof(CpAlignerGap)
  bool has_notes;      ///< Whether notes were heard in it
  double from_s, to_s; ///< In the recording
  size_t piece;
  double from_quarter, to_quarter; ///< What the alignment passes over there; equal if nothing
} CpAlignerGap;

/// Gives in turn each gap that has notes or passes over some, and then returns false. `cursor`
/// starts at 0. A recording with no onsets has no gaps.
CP_API bool cp_aligner_next_gap(const CpAligner* aligner, size_t* cursor, CpAlignerGap* gap);

CP_END_DECLS

#endif
