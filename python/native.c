#include "python/native.h"

const double cp_default_beta = CP_DEFAULT_BETA;
const double cp_default_smoothness = CP_DEFAULT_SMOOTHNESS;

static CpPosition row_of(const CpPositionBuffer* buffer, const CpEstimate* estimate,
                         CpPhase phase) {
  return cp_position(buffer->repertoire, (double)estimate->frame / buffer->sample_rate, estimate,
                     &phase);
}

size_t cp_read_hops(CpSubscription* hops, const CpPositionBuffer* buffer) {
  size_t count = 0;
  for (const CpEvent* hop = NULL; count < buffer->capacity && (hop = cp_subscription_next(hops));) {
    buffer->rows[count++] = row_of(buffer, &hop->estimate, hop->phase);
  }
  return count;
}

size_t cp_read_alignment(CpAligner* aligner, const CpPositionBuffer* buffer) {
  size_t count = 0;
  for (CpEstimate next; count < buffer->capacity && cp_aligner_next(aligner, &next, NULL);) {
    buffer->rows[count++] = row_of(buffer, &next, cp_phase_in_hindsight(&next));
  }
  return count;
}
