#include "offline/arrays/haar.h"

#include "io/arrays/output.h"

#include <stdlib.h>
#include <sys/param.h>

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

static CpStatus transform(CpHaarJob* job, CpArrayFile* file, float* result, CpError* error) {
  CpHaar* plan = NULL;
  const void* values = NULL;
  CpStatus status = cp_haar_new(&job->options, &plan, error);
  if (status == CP_OK) {
    job->options.steps = cp_haar_steps(plan);
    status = cp_array_file_load(file, CP_FLOAT32, &values, error);
  }
  if (status == CP_OK) {
    status = cp_haar_run(plan, values, result, NULL, error);
  }
  cp_haar_free(plan);
  return status;
}

static CpStatus transform_into(CpHaarJob* job, CpArrayFile* file, CpArrayOutput* output,
                               CpError* error) {
  const size_t count = job->options.width * job->options.height;
  void* result = NULL;
  CpStatus status = cp_array_allocate(job->in_path, count, CP_FLOAT32, &result, error);
  if (status == CP_OK) {
    status = transform(job, file, result, error);
  }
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
  CpArrayOutput* output = NULL;
  CpStatus status = cp_array_output_check(job->out_path, &job->in_path, 1, error);
  if (status == CP_OK) {
    status = cp_array_file_open(job->in_path, &job->hints, &file, error);
  }
  if (status == CP_OK) {
    status = find_size(file, &job->options, error);
  }
  if (status == CP_OK) {
    // The header travels with the coefficients, so that the inverse restores the coordinates too.
    const CpArrayInfo* const info = cp_array_file_info(file);
    const CpArrayLayout layout = {
        .shape = info->shape, .type = CP_FLOAT32, .is_text = job->is_text, .header = info->header};
    status = cp_array_output_open(job->out_path, &layout, &output, error);
  }
  if (status == CP_OK) {
    status = transform_into(job, file, output, error);
  }
  status = cp_array_output_close(output, status, error);
  cp_array_file_free(file);
  return status;
}
