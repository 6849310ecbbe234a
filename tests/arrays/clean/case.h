// Runs the library on the device under test. Each program that uses this takes
// `[cpu|gpu [FILTER]]`.
#ifndef COLLAPARTE_TESTS_ARRAYS_CLEAN_CASE_H
#define COLLAPARTE_TESTS_ARRAYS_CLEAN_CASE_H

#include "collaparte/clean.h"
#include "tests/arrays/clean/sky.h"
#include "tests/harness.h"

#define CP_CASE_TEST(name) cmocka_unit_test_teardown(name, cp_free_images)

enum {
  CP_SKY_WIDTH = 75,
  CP_SKY_HEIGHT = 61,
};

typedef struct {
  CpImage dirty, psf, model, residual, restored;
  const float* mask;
  CpCleanOptions options;
  CpCleanInfo info;
  CpCleanResult result;
} CpCase;

/// Asked for a GPU where there is none, the program ends as skipped.
void cp_case_read_arguments(int argc, char** argv);

/// Has the image freed after the test.
CpImage cp_keep(CpImage image);
int cp_free_images(void** state);

/// Sees a sky through a PSF, which it keeps. The options are the defaults.
CpCase cp_case_observe(CpImage sky, CpImage psf);
CpImage cp_empty_sky(void);

/// A point of flux 2, one of -1 at the edge, and a blob of 30.
CpImage cp_mixed_sky(void);

/// Twice the size of those skies. It is not kept.
CpImage cp_usual_psf(void);
void cp_case_set_scales(CpCase* c, int count, const double* scales);
void cp_image_add_noise(CpImage image, double sd);
CpClean* cp_case_plan(CpCase* c);
void cp_case_run(CpClean* plan, CpCase* c);

/// Plans and runs.
void cp_case_clean(CpCase* c);
double cp_image_largest(CpImage image);
double cp_image_flux_near(CpImage image, int x, int y, double radius);

/// That dirty = model * PSF + residual.
void cp_assert_adds_up(const CpCase* c);

/// A component of flux 1.
CpImage cp_shape_image(double radius);

#endif
