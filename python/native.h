// All that the Python package calls. What happens at every hop happens on this side.
#ifndef COLLAPARTE_PYTHON_NATIVE_H
#define COLLAPARTE_PYTHON_NATIVE_H

#include "collaparte/collaparte.h"
#include "io/audio/mixdown.h"
#include "io/cost.h"
#include "io/takes/played_notes.h"
#include "io/takes/position.h"

// Macros do not reach Python.
extern const double cp_default_beta, cp_default_smoothness;

/// Where rows go, and what they speak of.
typedef struct {
  const CpRepertoire* repertoire;
  double sample_rate;
  CpPosition* rows;
  size_t capacity;
} CpPositionBuffer;

// Each fills the buffer from its start, as far as there are rows, and returns their count.

size_t cp_read_hops(CpSubscription* hops, const CpPositionBuffer* buffer);
size_t cp_read_alignment(CpAligner* aligner, const CpPositionBuffer* buffer);

#endif
