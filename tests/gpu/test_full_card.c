// On a full GPU each job is refused with the size that it needs, and runs once that much is free.
#include "collaparte/clean.h"
#include "collaparte/follower.h"
#include "collaparte/haar.h"
#include "tests/gpu/full_card.h"
#include "tests/harness.h"
#include "tests/support/gpu.h"
#include "tests/support/sketch.h"

enum {
  MIB = 1 << 20,
  SLACK = 24 * MIB, ///< For CUDA's own, and its rounding of each allocation
  SIDE = 3000,
};

static const CpDevice GPU = {CP_DEVICE_GPU, 0};

typedef CpStatus Job(const void* context, CpError* error);

static CpStatus run_with(size_t spare_bytes, Job* job, const void* context, CpError* error) {
  CpBallast ballast = cp_fill_card(spare_bytes);
  const CpStatus status = job(context, error);
  cp_empty_card(&ballast);
  return status;
}

/// Returns the bytes that the refusal names.
static size_t assert_refused(size_t spare_bytes, Job* job, const void* context) {
  CpError error = {""};
  const CpStatus status = run_with(spare_bytes, job, context, &error);
  CP_ASSERT_CONTAINS(error.message, "GPU 0 is out of memory");
  assert_int_equal(status, CP_ERR_MEMORY);
  const char* const figure = strstr(error.message, "needs ");
  assert_non_null(figure);
  char* unit = NULL;
  const double mib = strtod(figure + strlen("needs "), &unit);
  assert_true(mib > 0 && strncmp(unit, " MiB", 4) == 0);
  return (size_t)(mib * MIB);
}

static void assert_names_its_need(Job* job, const void* context) {
  CpError error;
  assert_int_equal(job(context, &error), CP_OK); // Loads the kernels, which are CUDA's own
  const size_t least = assert_refused(0, job, context);
  const size_t needed = least > SLACK ? assert_refused(least / 2, job, context) : least;
  if (run_with(needed + SLACK, job, context, &error) != CP_OK) {
    CP_FAIL_TEST("%zu bytes were not enough: %s", needed, error.message);
  }
}

typedef struct {
  CpScore* score;
  CpFollowerOptions options;
} Following;

static CpStatus start_following(const void* context, CpError* error) {
  const Following* const following = context;
  CpFollower* follower = NULL;
  const CpStatus status = cp_follower_new(following->score, &following->options, &follower, error);
  cp_follower_free(follower);
  return status;
}

static void a_follower_names_its_need_or_takes_the_cpu(void** state) {
  (void)state;
  CpSketch sketch = {.bpm = 120, .beats = 4};
  cp_sketch_invent(&sketch, 0, 30000, true, 3);
  Following following = {cp_sketch_load(&sketch), {48000, .device = GPU}};
  assert_names_its_need(start_following, &following);
  following.options.device.kind = CP_DEVICE_AUTO;
  assert_int_equal(run_with(0, start_following, &following, NULL), CP_OK);
  following.options =
      (CpFollowerOptions){48000, .device = GPU, .method = CP_METHOD_REMAS, .beta = CP_DEFAULT_BETA};
  assert_names_its_need(start_following, &following);
  cp_score_free(following.score);
  cp_sketch_clear(&sketch);
}

static CpStatus transform(const void* image, CpError* error) {
  float* const coefficients = cp_allocate((size_t)SIDE * SIDE, sizeof *coefficients);
  CpHaar* plan = NULL;
  CpStatus status = cp_haar_new(&(CpHaarOptions){SIDE, SIDE, 1, false, GPU}, &plan, error);
  status = status ? status : cp_haar_run(plan, image, coefficients, NULL, error);
  assert_true(status != CP_OK || coefficients[0] == 0.5F); // pypwt gave black, and no error
  cp_haar_free(plan);
  free(coefficients);
  return status;
}

static CpStatus clean(const void* image, CpError* error) {
  float* const model = cp_allocate((size_t)SIDE * SIDE, 2 * sizeof *model);
  CpCleanOptions options = cp_clean_defaults();
  options.width = options.height = SIDE;
  options.psf_width = options.psf_height = 9;
  options.psf = image;
  options.device = GPU;
  const CpCleanImages images = {image, .model = model, .residual = model + (size_t)SIDE * SIDE};
  CpClean* plan = NULL;
  CpCleanResult result;
  CpStatus status = cp_clean_new(&options, &plan, error);
  status = status ? status : cp_clean_run(plan, &images, NULL, &result, error);
  assert_true(status != CP_OK || model[0] > 0.9F);
  cp_clean_free(plan);
  free(model);
  return status;
}

static void assert_names_its_need_for_a_point(Job* job) {
  float* const image = cp_allocate((size_t)SIDE * SIDE, sizeof *image);
  image[0] = 1;
  assert_names_its_need(job, image);
  free(image);
}

static void haar_names_its_need(void** state) {
  (void)state;
  assert_names_its_need_for_a_point(transform);
}

static void clean_names_its_need(void** state) {
  (void)state;
  assert_names_its_need_for_a_point(clean);
}

int main(void) {
  cp_skip_without_gpu();
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_follower_names_its_need_or_takes_the_cpu),
      cmocka_unit_test(haar_names_its_need),
      cmocka_unit_test(clean_names_its_need),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
