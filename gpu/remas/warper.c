#include "gpu/remas/warper.h"

#include "base/error.h"
#include "base/memory.h"
#include "gpu/module.h"
#include "gpu/remas/spectrum_cpu.h"
#include "gpu/remas/warper_cpu.h"

enum {
  GPU_IS_FASTER_FRAMES = 100000, // A shorter score is done before an idle GPU has woken up
  ROW_GRAIN = 32,                // Cells, so that all rows are aligned alike
};

static bool make_plan(const CpRemasModel* model, float beta, CpWarperPlan* plan) {
  const int n_frames = cp_remas_frames(model);
  const int row_cells = (n_frames / ROW_GRAIN + 2) * ROW_GRAIN;
  const size_t n_bases = (size_t)model->n_bases;
  *plan = (CpWarperPlan){.model = model,
                         .alpha = model->alpha,
                         .beta = beta,
                         .n_bases = model->n_bases,
                         .n_frames = n_frames,
                         .row_cells = row_cells,
                         .weights = cp_aligned_zeros(CP_REMAS_WEIGHTS(n_bases) * sizeof(float)),
                         .counts = cp_aligned_zeros(n_bases * sizeof(float))};
  if (!plan->weights || !plan->counts) {
    return false;
  }
  for (size_t i = 0; i < n_bases; ++i) {
    cp_remas_weigh(model->bases[i], beta, &plan->weights[i * CP_REMAS_STRIDE]);
  }
  for (int i = 0; i < model->n_states; ++i) {
    const CpRemasState* const state = &model->states[i];
    plan->counts[state->basis] += (float)(state->end_frame - state->first_frame);
  }
  return true;
}

static CpStatus new_on_gpu(const CpWarperPlan* plan, int index, CpWarper** warper, CpError* error) {
  const CpModule* const module = cp_module_for_gpu(index, error);
  return module ? module->warper_new(plan, index, warper, error) : CP_ERR_DEVICE;
}

static CpStatus fail_for_memory(const CpWarperPlan* plan, CpError* error) {
  return CP_FAIL(error, CP_ERR_MEMORY, "not enough memory to follow a score of %d frames",
                 plan->n_frames);
}

static CpStatus new_on(CpWarperPlan* plan, CpDevice device, CpWarper** warper, CpError* error) {
  if (device.kind == CP_DEVICE_GPU) {
    return new_on_gpu(plan, device.index, warper, error);
  }
  if (device.kind == CP_DEVICE_AUTO && plan->n_frames >= GPU_IS_FASTER_FRAMES &&
      new_on_gpu(plan, 0, warper, NULL) == CP_OK) {
    return CP_OK;
  }
  *warper = cp_cpu_warper_new(plan);
  return *warper ? CP_OK : fail_for_memory(plan, error);
}

CpStatus cp_warper_new(const CpRemasModel* model, float beta, CpDevice device, CpWarper** warper,
                       CpError* error) {
  CpWarperPlan plan;
  const CpStatus status = make_plan(model, beta, &plan) ? new_on(&plan, device, warper, error)
                                                        : fail_for_memory(&plan, error);
  cp_warper_plan_clear(&plan);
  return status;
}
