#include "gpu/tracker/tracker.h"

#include "gpu/module.h"
#include "gpu/pitch_net/weights.h"
#include "gpu/tracker/tracker_cpu.h"

// A search of fewer events is over on the CPU before an idle GPU has woken up.
enum {
  GPU_IS_FASTER_EVENTS = 20000
};

static CpStatus new_on_gpu(const CpTrackerPlan* plan, int index, CpTracker** tracker,
                           CpError* error) {
  const CpModule* const module = cp_module_for_gpu(index, error);
  return module ? module->tracker_new(plan, index, tracker, error) : CP_ERR_DEVICE;
}

CpStatus cp_tracker_new(const CpLattice* lattice, float tuning, CpDevice device,
                        CpTracker** tracker, CpError* error) {
  const CpTrackerPlan plan = {*lattice, tuning, &cp_net_weights};
  if (device.kind == CP_DEVICE_GPU) {
    return new_on_gpu(&plan, device.index, tracker, error);
  }
  if (device.kind == CP_DEVICE_AUTO && lattice->n_chords >= GPU_IS_FASTER_EVENTS &&
      new_on_gpu(&plan, 0, tracker, NULL) == CP_OK) {
    return CP_OK;
  }
  return cp_cpu_tracker_new(&plan, tracker, error);
}
