// Makes a plan from options and a PSF, on the device that suits it.
#include "base/error.h"
#include "base/gpu_start.h"
#include "gpu/arrays/clean/psf.h"
#include "gpu/arrays/clean/setup.h"
#include "gpu/arrays/clean/shapes.h"
#include "gpu/module.h"

#include <stdlib.h>

// For choosing a device. Work is counted in pixels that the loop changes.
#define CPU_WORK_PER_S 6e9
#define TRANSFORM_WORK 150    // Of a whole run, for each pixel of the wide grid
#define USUAL_ITERATIONS 2000 // Most runs end before their limit

/// NULL if there is no such GPU.
static const CpCleanBackEnd* back_end_of(CpDevice device, CpError* error) {
  return device.kind == CP_DEVICE_GPU ? cp_module_find(device.index, "cp_cuda_clean", error)
                                      : &cp_cpu_clean;
}

static CpStatus open_on(CpClean* plan, CpCleanSetup* setup, CpDevice device, CpError* error) {
  plan->info.device = device;
  plan->back_end = back_end_of(device, error);
  if (!plan->back_end) {
    return CP_ERR_DEVICE;
  }
  void* memory = NULL;
  const size_t bytes = cp_clean_lay_out(plan, setup, &setup->sizes, NULL);
  const CpStatus status =
      plan->back_end->open(device.index, &setup->sizes, bytes, &plan->workspace, &memory, error);
  if (status == CP_OK) {
    cp_clean_lay_out(plan, setup, plan->workspace, memory);
  }
  return status;
}

static CpStatus open_workspace(CpClean* plan, CpCleanSetup* setup, CpError* error) {
  if (plan->options.device.kind != CP_DEVICE_AUTO) {
    return open_on(plan, setup, plan->options.device, error);
  }
  const double work =
      cp_clean_iteration_work(&setup->sizes.field) *
          MIN(plan->options.iterations, USUAL_ITERATIONS) +
      TRANSFORM_WORK * (double)cp_clean_spectrum_floats(setup->sizes.grids[CP_GRID_WIDE]);
  if (work / CPU_WORK_PER_S > CP_GPU_START_S &&
      open_on(plan, setup, (CpDevice){CP_DEVICE_GPU, 0}, NULL) == CP_OK) {
    return CP_OK;
  }
  return open_on(plan, setup, (CpDevice){CP_DEVICE_CPU, 0}, error);
}

static CpStatus fetch_psf(const CpCleanOptions* options, float* pixels, CpError* error) {
  const CpCleanBackEnd* const back_end = back_end_of(options->device, error);
  return back_end
             ? back_end->fetch(options->device.index, pixels, options->psf,
                               options->psf_width * options->psf_height * sizeof *pixels, error)
             : CP_ERR_DEVICE;
}

static CpStatus prepare(CpClean* plan, float* psf, CpError* error) {
  CpCleanSetup setup = {
      .psf = {psf, (int)plan->options.psf_width, (int)plan->options.psf_height, .is_kernel = true}};
  plan->info.psf_peak = cp_clean_psf_normalise(psf, &setup.psf);
  if (plan->info.psf_peak == 0) {
    return CP_FAIL(error, CP_ERR_FORMAT, "the PSF holds nothing but zeros and blanks");
  }
  plan->info.beam = cp_clean_beam_fit(&setup.psf);
  cp_clean_choose_scales(plan);
  cp_clean_choose_patch(plan, &setup.psf);
  CpStatus status = cp_clean_measure(plan, &setup, error);
  status = status ? status : open_workspace(plan, &setup, error);
  status = status ? status : cp_clean_make_terms(plan, &setup, error);
  if (status != CP_OK) {
    return status;
  }
  // These bytes make NaN. It stays in the padding, and in the border where a shape does not fit.
  const CpCleanField* const field = &plan->workspace->field;
  plan->back_end->fill(plan->workspace, field->planes, 0xFF,
                       cp_clean_area(field->pitch, field->n_scales * field->rows));
  return plan->back_end->wait(plan->workspace, error);
}

CpStatus cp_clean_new(const CpCleanOptions* options, CpClean** plan, CpError* error) {
  *plan = NULL;
  CpStatus status = cp_clean_check(options, error);
  if (status != CP_OK) {
    return status;
  }
  CpClean* const made = calloc(1, sizeof *made);
  float* const psf = malloc(options->psf_width * options->psf_height * sizeof *psf);
  if (made && psf) {
    made->options = *options;
    status = fetch_psf(options, psf, error);
    status = status ? status : prepare(made, psf, error);
  } else {
    status = CP_FAIL(error, CP_ERR_MEMORY, "out of memory for a copy of the PSF");
  }
  free(psf);
  if (status == CP_OK) {
    *plan = made;
  } else {
    cp_clean_free(made);
  }
  return status;
}

void cp_clean_free(CpClean* plan) {
  if (plan && plan->workspace) {
    plan->back_end->close(plan->workspace);
  }
  free(plan);
}

const CpCleanInfo* cp_clean_info(const CpClean* plan) {
  return &plan->info;
}
