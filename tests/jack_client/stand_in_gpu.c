// A libcollaparte-cuda.so that needs no GPU. It follows on the CPU, and from the hop that
// GPU_FAILS_AT or GPU_HANGS_AT names, it does as a GPU might that has fallen off the bus.
#include "base/error.h"
#include "gpu/module.h"
#include "gpu/tracker/tracker_cpu.h"

#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static CpTracker sound; // The calls of a tracker that works
static long n_hops;

static bool has_come(const char* fate) {
  const char* const hop = getenv(fate);
  return hop && n_hops >= strtol(hop, NULL, 10);
}

static void hang_if(bool is_broken) {
  if (is_broken) {
    pause(); // For good, since the program holds back its signals
  }
}

static CpStatus collect(CpTracker* tracker, const CpBelief** beliefs, CpError* error) {
  ++n_hops;
  hang_if(has_come("GPU_HANGS_AT"));
  if (has_come("GPU_FAILS_AT")) {
    return CP_FAIL(error, CP_ERR_DEVICE, "GPU 0: unspecified failure");
  }
  return sound.collect(tracker, beliefs, error);
}

__attribute__((destructor)) static void wait_for_the_device(void) {
  hang_if(has_come("GPU_HANGS_AT") || has_come("GPU_FAILS_AT"));
}

static void free_tracker(CpTracker* tracker) {
  wait_for_the_device();
  sound.free(tracker);
}

static CpStatus tracker_new(const CpTrackerPlan* plan, int index, CpTracker** tracker,
                            CpError* error) {
  const CpStatus status = cp_cpu_tracker_new(plan, tracker, error);
  if (status == CP_OK) {
    sound = **tracker;
    **tracker = (CpTracker){sound.restart, sound.submit, sound.submit_pitches,
                            collect,       free_tracker, {CP_DEVICE_GPU, index}};
  }
  return status;
}

static int gpu_count(CpError* why) {
  (void)why;
  return 1;
}

static CpStatus gpu_info(int index, CpGpuInfo* info, CpError* error) {
  (void)index, (void)error;
  *info = (CpGpuInfo){.name = "stand-in"};
  return CP_OK;
}

CP_API const CpModule cp_cuda_module = {gpu_count, gpu_info, tracker_new, NULL};
