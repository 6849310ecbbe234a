// The files that `replay` and `align` can write beside their rows.
#ifndef COLLAPARTE_OFFLINE_EXPORTS_EXPORTS_H
#define COLLAPARTE_OFFLINE_EXPORTS_EXPORTS_H

#include "collaparte/aligner.h"
#include "collaparte/array.h"
#include "collaparte/engine.h"
#include "io/scores/repertoire.h"
#include "offline/exports/accompaniment.h"

typedef enum {
  CP_EXPORT_ONSETS,
  CP_EXPORT_BARS,
  CP_EXPORT_BEATS,
  CP_EXPORT_MIDI,
  CP_EXPORT_CLICKS,
  CP_EXPORT_PICTURE,
  CP_EXPORT_REPORT,
  CP_EXPORT_ACCOMPANIMENT,
  CP_EXPORT_MIX,
  CP_EXPORT_FEATURES,
  CP_EXPORT_PROBABILITIES,
  CP_EXPORT_KINDS,
} CpExportKind;

/// All that it points to must outlive the exports.
typedef struct {
  const char* const* paths; ///< One for each kind; NULL for those that are not wanted
  const CpRepertoire* repertoire;
  const char* audio_path;
  double expected_s; ///< The recording's length, or 0
  CpFollower* follower;
  bool is_aligned; ///< Whether the estimates will be an aligner's
  int sample_rate;
} CpExportPlan;

typedef struct CpExports CpExports;

/// Opens a draft of each file, so that a bad path fails now.
CpStatus cp_exports_open(const CpExportPlan* plan, CpExports** exports, CpError* error);

/// What must observe the follower, or NULL if nothing need.
CpObserver* cp_exports_observer(CpExports* exports);

/// Where an aligner is to put each hop's chances, or NULL.
float* cp_exports_chances(CpExports* exports);

/// Takes all of the recording in turn.
CpStatus cp_exports_hear(CpExports* exports, const float* samples, size_t n_frames, CpError* error);

/// Takes every estimate in turn.
CpStatus cp_exports_add(CpExports* exports, const CpEstimate* estimate, double heard_s,
                        CpError* error);

/// What must run the engine's blocks, or NULL if the accompaniment is not wanted.
CpAccompanimentFiles* cp_exports_accompaniment(CpExports* exports);

/// For a recording that does not fit its score: fails if the file would replace an earlier one.
CpStatus cp_exports_keep_earlier(const CpWholeFile* file, CpError* error);

/// Completes the drafts, given whether the recording fits the score. `aligner` may be NULL.
CpStatus cp_exports_write(CpExports* exports, const CpAligner* aligner, bool fits,
                          CpOnProgress on_progress, CpError* error);

/// Frees the exports, or NULL, given the `status` of the work. The files take their places only if
/// all is well. Returns the first failure.
CpStatus cp_exports_close(CpExports* exports, CpStatus status, CpError* error);

#endif
