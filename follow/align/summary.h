// The summary of an alignment: the key and the part that were played, and its gaps.
#ifndef COLLAPARTE_FOLLOW_ALIGN_SUMMARY_H
#define COLLAPARTE_FOLLOW_ALIGN_SUMMARY_H

#include "collaparte/aligner.h"
#include "follow/lattice/events.h"
#include "gpu/align/path.h"

/// The chain that has most of a path's steps, and their median offset to within a cent.
const CpChain* cp_path_summarise(const CpEvents* events, const CpPath* path, double* offset);

/// The gap before a step that starts a passage, or after the last if `step` is their count.
CpAlignerGap cp_path_gap(const CpEvents* events, const CpPath* path, int step);

#endif
