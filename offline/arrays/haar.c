#include "offline/arrays/haar.h"

#include "base/error.h"
#include "io/arrays/fits_cards.h"
#include "io/arrays/output.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define STEPS_KEY "HAARSTEP"

enum {
  BLOCK_VALUES = 1 << 22 // Written between two reports of progress
};

/// A one-dimensional array is a single row.
static CpStatus find_size(const CpArrayFile* file, CpHaarOptions* options, CpError* error) {
  const CpShape* const shape = &cp_array_file_info(file)->shape;
  options->height = 1;
  options->width = shape->dims[0];
  return shape->rank == 1
             ? CP_OK
             : cp_array_file_image_size(file, &options->height, &options->width, error);
}

/// An inverse of any other steps than the transform's would make nonsense of its coefficients.
static CpStatus make_plan(CpHaarJob* job, const CpFitsHeader* header, CpHaar** plan,
                          CpError* error) {
  const double recorded = job->options.inverse ? cp_fits_number(header, STEPS_KEY, 0) : 0;
  const bool is_recorded = recorded >= 1 && recorded <= INT_MAX;
  if (job->options.inverse && !job->has_steps) {
    if (!is_recorded) {
      return CP_FAIL(error, CP_ERR_ARGUMENT,
                     "%s does not record the steps that made it; give --steps, which is 1 if the "
                     "transform was given none",
                     job->in_path);
    }
    job->options.steps = (int)recorded;
  }
  const CpStatus status = cp_haar_new(&job->options, plan, error);
  if (status != CP_OK) {
    return status;
  }
  job->options.steps = cp_haar_steps(*plan);
  return is_recorded && job->options.steps != (int)recorded
             ? CP_FAIL(error, CP_ERR_ARGUMENT, "%s was made with --steps %d, not %d", job->in_path,
                       (int)recorded, job->options.steps)
             : CP_OK;
}

static CpStatus transform_into(const CpHaarJob* job, CpHaar* plan, CpArrayFile* file,
                               CpArrayOutput* output, CpError* error) {
  const size_t count = job->options.width * job->options.height;
  const void* values = NULL;
  void* result = NULL;
  CpStatus status = cp_array_allocate(job->in_path, count, CP_FLOAT32, &result, error);
  status = status ? status : cp_array_file_load(file, CP_FLOAT32, &values, error);
  status = status ? status : cp_haar_run(plan, values, result, NULL, error);
  // Writing takes most of the time.
  for (size_t done = 0; done < count && status == CP_OK; done += BLOCK_VALUES) {
    cp_tell_progress(job->on_progress, (double)done / (double)count);
    status = cp_array_output_write(output, done, MIN((size_t)BLOCK_VALUES, count - done),
                                   (float*)result + done, error);
  }
  free(result);
  return status;
}

CpStatus cp_haar_job_run(CpHaarJob* job, CpError* error) {
  CpArrayFile* file = NULL;
  CpHaar* plan = NULL;
  CpArrayOutput* output = NULL;
  CpStatus status = cp_array_output_check(job->out_path, &job->in_path, 1, error);
  if (status == CP_OK) {
    status = cp_array_file_open(job->in_path, &job->hints, &file, error);
  }
  if (status == CP_OK) {
    status = find_size(file, &job->options, error);
  }
  if (status == CP_OK) {
    status = make_plan(job, cp_array_file_info(file)->header, &plan, error);
  }
  if (status == CP_OK) {
    // The header travels with the coefficients, so that the inverse restores the coordinates too.
    const CpArrayInfo* const info = cp_array_file_info(file);
    const CpFitsKey steps = {STEPS_KEY,
                             .number = job->options.inverse ? NAN : (double)job->options.steps,
                             .comment = "Steps of the Haar transform"};
    const CpArrayLayout layout = {.shape = info->shape,
                                  .type = CP_FLOAT32,
                                  .is_text = job->is_text,
                                  .header = info->header,
                                  .keys = &steps,
                                  .n_keys = 1};
    status = cp_array_output_open(job->out_path, &layout, &output, error);
  }
  if (status == CP_OK) {
    status = transform_into(job, plan, file, output, error);
  }
  status = cp_array_output_close(output, status, error);
  cp_haar_free(plan);
  cp_array_file_free(file);
  return status;
}
