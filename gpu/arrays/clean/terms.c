// The spectra, cross terms and weights that the loop needs of the PSF and the shapes.
#include "base/error.h"
#include "gpu/arrays/clean/setup.h"
#include "gpu/arrays/clean/shapes.h"

#include <stdlib.h>

/// A scale is left out if the PSF passes less of it than this share of what a one-pixel PSF would.
/// Its components would be mostly magnified noise.
#define LEAST_RESPONSE 0.5

/// Draws the beam and the shapes, and transforms them. `powers` gets each shape's sum of squares.
static CpStatus transform_shapes(CpClean* plan, const CpCleanSetup* setup, double* powers,
                                 CpError* error) {
  const CpCleanBackEnd* const back_end = plan->back_end;
  CpCleanWorkspace* const workspace = plan->workspace;
  const size_t shape_area = cp_clean_area(2 * CP_CLEAN_MAX_RADIUS, 2 * CP_CLEAN_MAX_RADIUS);
  float* const drawing = malloc(MAX(cp_clean_beam_area(setup), shape_area) * sizeof *drawing);
  if (!drawing) {
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory for the restoring beam");
  }
  const CpCleanSource beam = cp_clean_centred(setup->upload, setup->beam_x, setup->beam_y);
  cp_clean_beam_draw(plan->info.beam, setup->beam_x, setup->beam_y, drawing);
  back_end->copy(workspace, setup->upload, drawing, cp_clean_beam_area(setup), 1);
  back_end->transform(workspace, CP_GRID_WIDE, &beam, plan->beam_spectrum);
  CpStatus status = back_end->wait(workspace, error);
  for (int s = 0; s < workspace->field.n_scales && status == CP_OK; ++s) {
    const int reach = workspace->field.reaches[s];
    const CpCleanSource shape = cp_clean_centred(workspace->field.shapes[s], reach, reach);
    powers[s] = cp_clean_shape_draw(plan->info.scales[s], drawing);
    back_end->copy(workspace, (float*)shape.pixels, drawing,
                   cp_clean_area(shape.width, shape.height), 1);
    if (reach) {
      back_end->transform(workspace, CP_GRID_IMAGE, &shape, plan->shape_spectra[s]);
      back_end->transform(workspace, CP_GRID_CROSS, &shape, setup->cross_spectra[s]);
    }
    status = back_end->wait(workspace, error);
  }
  free(drawing);
  return status;
}

static void make_cross_term(const CpClean* plan, const CpCleanSetup* setup, int s, int t) {
  const CpCleanField* const field = &plan->workspace->field;
  const CpCleanSink sink = {(float*)cp_clean_cross(field, s, t),
                            field->cross_width,
                            field->cross_height,
                            field->cross_width,
                            -field->cross_x,
                            -field->cross_y,
                            .factor = 1};
  const float* const spectra[] = {plan->spectra[0], setup->cross_spectra[s],
                                  setup->cross_spectra[t]};
  plan->back_end->convolve(plan->workspace, CP_GRID_CROSS, spectra, &sink);
}

/// Makes the cross terms of the scales worth keeping. `responses` gets the centres of their own.
static CpStatus make_cross_terms(CpClean* plan, CpCleanSetup* setup, const double* powers,
                                 float* responses, CpError* error) {
  const CpCleanBackEnd* const back_end = plan->back_end;
  CpCleanField* const field = &plan->workspace->field;
  CpCleanSource psf = setup->psf;
  psf.pixels = setup->upload;
  back_end->copy(plan->workspace, setup->upload, setup->psf.pixels,
                 cp_clean_area(psf.width, psf.height), 1);
  back_end->transform(plan->workspace, CP_GRID_WIDE, &psf, plan->psf_spectrum);
  back_end->transform(plan->workspace, CP_GRID_CROSS, &psf, plan->spectra[0]);
  int kept = 0;
  for (int s = 0; s < field->n_scales; ++s) {
    plan->info.scales[kept] = plan->info.scales[s];
    plan->shape_spectra[kept] = plan->shape_spectra[s];
    setup->cross_spectra[kept] = setup->cross_spectra[s];
    field->shapes[kept] = field->shapes[s];
    field->reaches[kept] = field->reaches[s];
    for (int t = 0; t <= kept; ++t) {
      make_cross_term(plan, setup, kept, t);
    }
    const size_t centre =
        cp_clean_area(field->cross_width, field->cross_y) + (size_t)field->cross_x;
    back_end->copy(plan->workspace, &responses[kept], cp_clean_cross(field, kept, kept) + centre, 1,
                   1);
    const CpStatus status = back_end->wait(plan->workspace, error);
    if (status != CP_OK) {
      return status;
    }
    kept += responses[kept] > LEAST_RESPONSE * powers[s];
  }
  plan->info.n_scales = field->n_scales = kept;
  return kept ? CP_OK
              : CP_FAIL(error, CP_ERR_ARGUMENT, "the PSF hides all these scales; add smaller ones");
}

/// A value v at scale s scores bias × v² / response, so its plane holds the root of that.
static void weigh_scales(CpClean* plan, const float* responses) {
  CpCleanField* const field = &plan->workspace->field;
  double largest = 1;
  for (int s = 0; s < field->n_scales; ++s) {
    largest = fmax(largest, plan->info.scales[s]);
  }
  for (int s = 0; s < field->n_scales; ++s) {
    const double bias = 1 - plan->options.bias * plan->info.scales[s] / largest;
    plan->weights[s] = (float)sqrt(bias / responses[s]);
  }
  for (int s = 0; s < field->n_scales; ++s) {
    const double share = plan->options.gain / (plan->weights[s] * responses[s]);
    field->fluxes[s] = (float)(share / plan->info.psf_peak);
    for (int t = 0; t < field->n_scales; ++t) {
      field->steps[s][t] = (float)(share * plan->weights[t]);
    }
  }
}

CpStatus cp_clean_make_terms(CpClean* plan, CpCleanSetup* setup, CpError* error) {
  double powers[CP_CLEAN_MAX_SCALES] = {0};
  float responses[CP_CLEAN_MAX_SCALES] = {0};
  CpStatus status = transform_shapes(plan, setup, powers, error);
  status = status ? status : make_cross_terms(plan, setup, powers, responses, error);
  if (status == CP_OK) {
    weigh_scales(plan, responses);
  }
  return status;
}
