// The warper: ReMAS's spectrum, divergences and online DTW together, on one device.
#ifndef COLLAPARTE_GPU_REMAS_WARPER_H
#define COLLAPARTE_GPU_REMAS_WARPER_H

#include "collaparte/device.h"
#include "gpu/remas/formulas.h"

enum {
  CP_WARPER_BATCH_HOPS = 256 ///< The most that may wait to be collected
};

/// The end of the best path.
typedef struct {
  int frame;
  float rise; ///< Of the least total since the last hop; CP_REMAS_UNREACHED if no path is left
} CpPathEnd;

/// A model as the back ends read it.
typedef struct {
  const CpRemasModel* model;
  float alpha, beta;
  int n_bases, n_frames;
  int row_cells;  ///< From row to row: the frames, the cells before them, and some to spare
  float* weights; ///< CP_REMAS_WEIGHTS(n_bases) of them
  float* counts;  ///< How many frames have each basis
} CpWarperPlan;

/// Each back end's own struct starts with this.
typedef struct CpWarper CpWarper;
struct CpWarper {
  /// Starts every path again from one frame. `window` is the CP_REMAS_WINDOW samples that came
  /// before the next hop.
  void (*restart)(CpWarper* warper, int frame, const float* window);
  /// Moves on by CP_REMAS_HOP samples, perhaps without waiting. NULL is a hop that was lost, in
  /// which every step is free.
  void (*submit)(CpWarper* warper, const float* samples);
  /// Waits for the hops that were submitted, and lends the path's end after each of them.
  CpStatus (*collect)(CpWarper* warper, const CpPathEnd** ends, CpError* error);
  void (*free)(CpWarper* warper);
  CpDevice device;
};

/// Allocates all that the warper will need, and runs its kernel once. The model must outlive it.
CpStatus cp_warper_new(const CpRemasModel* model, float beta, CpDevice device, CpWarper** warper,
                       CpError* error);

static inline void cp_warper_plan_clear(CpWarperPlan* plan) {
  free(plan->weights);
  free(plan->counts);
}

#endif
