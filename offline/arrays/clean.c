#include "offline/arrays/clean.h"

#include "base/error.h"
#include "io/arrays/checks.h"
#include "io/arrays/file.h"
#include "io/arrays/output.h"
#include "offline/arrays/clean_sky.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
  MODEL,
  RESIDUAL,
  RESTORED,
  N_OUTPUTS
};

typedef struct {
  CpArrayFile* file;
  size_t width, height;
  const void* pixels;
} Input;

typedef struct {
  Input dirty, psf, mask;
  char paths[N_OUTPUTS][PATH_MAX];
  void* results[N_OUTPUTS];
} Files;

static CpStatus open_input(const CpCleanJob* job, const char* path, const char* shape, Input* input,
                           CpError* error) {
  CpStatus status = cp_array_file_open(
      path, &(CpArrayHints){.shape = shape, .on_note = job->on_note}, &input->file, error);
  if (status == CP_OK) {
    status = cp_array_file_image_size(input->file, &input->height, &input->width, error);
  }
  if (status == CP_OK && (input->width > CP_CLEAN_MAX_SIDE || input->height > CP_CLEAN_MAX_SIDE)) {
    return CP_FAIL(error, CP_ERR_LIMIT, "%s is %zu x %zu, and CLEAN takes sides of up to %d", path,
                   input->height, input->width, CP_CLEAN_MAX_SIDE);
  }
  return status ? status : cp_array_file_load(input->file, CP_FLOAT32, &input->pixels, error);
}

/// For a file that may share the dirty image's --shape, or need none.
static CpStatus open_companion(const CpCleanJob* job, const char* path, const char* shape,
                               Input* input, CpError* error) {
  const CpStatus status = open_input(job, path, shape, input, error);
  const bool is_unopened = status != CP_OK && !input->file;
  return is_unopened && open_input(job, path, NULL, input, NULL) == CP_OK ? CP_OK : status;
}

static CpStatus open_inputs(const CpCleanJob* job, Files* files, CpError* error) {
  CpStatus status = open_input(job, job->dirty_path, job->shape, &files->dirty, error);
  if (status == CP_OK) {
    status = job->psf_shape ? open_input(job, job->psf_path, job->psf_shape, &files->psf, error)
                            : open_companion(job, job->psf_path, job->shape, &files->psf, error);
  }
  if (status != CP_OK || !job->mask_path) {
    return status;
  }
  status = open_companion(job, job->mask_path, job->shape, &files->mask, error);
  if (status == CP_OK &&
      (files->mask.width != files->dirty.width || files->mask.height != files->dirty.height)) {
    return CP_FAIL(error, CP_ERR_FORMAT, "the mask %s is %zu x %zu, but %s is %zu x %zu",
                   job->mask_path, files->mask.height, files->mask.width, job->dirty_path,
                   files->dirty.height, files->dirty.width);
  }
  return status;
}

/// The dirty image's own, if that stands for its format. A PNG could not hold the values.
static const char* extension(const char* path, CpArrayFormat format) {
  static const char* const USUAL[] = {
      [CP_ARRAY_NPY] = ".npy",   [CP_ARRAY_FITS] = ".fits",        [CP_ARRAY_PNG] = ".npy",
      [CP_ARRAY_AUDIO] = ".npy", [CP_ARRAY_HAAR_BINARY] = ".data", [CP_ARRAY_HAAR_TEXT] = ".txt",
      [CP_ARRAY_RAW] = ".raw"};
  CpArrayFormat named = format;
  return format != CP_ARRAY_PNG && cp_array_output_format(path, &named, NULL) == CP_OK &&
                 named == format
             ? strrchr(path, '.')
             : USUAL[format];
}

static CpStatus prepare_outputs(const CpCleanJob* job, Files* files, CpError* error) {
  static const char* const NAMES[N_OUTPUTS] = {"model", "residual", "restored"};
  const char* const inputs[] = {job->dirty_path, job->psf_path, job->mask_path};
  const char* const end = extension(job->dirty_path, cp_array_file_info(files->dirty.file)->format);
  const char* const dash = *basename(job->prefix) ? "-" : ""; // No name starts like an option
  CpStatus status = CP_OK;
  for (int i = 0; i < N_OUTPUTS && status == CP_OK; ++i) {
    if (snprintf(files->paths[i], PATH_MAX, "%s%s%s%s", job->prefix, dash, NAMES[i], end) >=
        PATH_MAX) {
      return CP_FAIL(error, CP_ERR_ARGUMENT, "OUT_PREFIX is too long for a path");
    }
    status = cp_array_output_check(files->paths[i], inputs, sizeof inputs / sizeof *inputs, error);
    if (status == CP_OK) {
      status = cp_array_allocate(job->dirty_path, files->dirty.width * files->dirty.height,
                                 CP_FLOAT32, &files->results[i], error);
    }
  }
  return status;
}

static CpStatus deconvolve(CpCleanJob* job, const Files* files, CpError* error) {
  CpCleanOptions* const options = &job->options;
  options->width = files->dirty.width;
  options->height = files->dirty.height;
  options->psf = files->psf.pixels;
  options->psf_width = files->psf.width;
  options->psf_height = files->psf.height;
  CpClean* plan = NULL;
  CpError cause;
  CpStatus status = cp_clean_new(options, &plan, &cause);
  if (status == CP_OK) {
    const CpCleanImages images = {files->dirty.pixels, files->mask.pixels, files->results[MODEL],
                                  files->results[RESIDUAL], files->results[RESTORED]};
    job->info = *cp_clean_info(plan);
    status = cp_clean_run(plan, &images, NULL, &job->result, &cause);
  }
  cp_clean_free(plan);
  const char* const path = status == CP_ERR_FORMAT ? job->psf_path : job->dirty_path;
  status = status ? status : cp_check_clean_end(&job->result, &cause);
  return status ? CP_FAIL(error, status, "%s: %s", path, cause.message) : CP_OK;
}

bool cp_clean_job_rescales(const CpCleanJob* job) {
  return fabs(job->info.psf_peak - 1) > 1e-3;
}

/// All three are written before any takes its place.
static CpStatus save(const CpCleanJob* job, const Files* files, CpError* error) {
  const CpArrayInfo* const info = cp_array_file_info(files->dirty.file);
  const CpSkyBeam beam = info->header ? cp_sky_beam(info->header, job->info.beam) : (CpSkyBeam){0};
  const size_t n_unknown = isnan(beam.major) ? 3 : 0; // The beam's keys come first
  if (n_unknown && job->on_note) {
    char note[PATH_MAX + 100];
    snprintf(note, sizeof note,
             "%s: CUNIT1 or CUNIT2 is no known angle, so the restoring beam is not written to "
             "BMAJ, BMIN and BPA",
             job->dirty_path);
    job->on_note(note);
  }
  CpArrayOutput* outputs[N_OUTPUTS] = {NULL};
  CpStatus status = CP_OK;
  for (int i = 0; i < N_OUTPUTS && status == CP_OK; ++i) {
    const CpFitsText unit = cp_sky_unit(info->header, i == MODEL);
    const CpFitsKey keys[] = {
        {"BMAJ", .number = beam.major, .comment = "[deg] FWHM of the restoring beam"},
        {"BMIN", .number = beam.minor, .comment = "[deg]"},
        {"BPA", .number = beam.angle, .comment = "[deg] north through east"},
        {"BUNIT", .text = unit.text}};
    const bool keeps_unit = i == RESIDUAL && cp_clean_job_rescales(job);
    const CpArrayLayout layout = {info->shape, CP_FLOAT32, .header = info->header,
                                  .keys = keys + n_unknown,
                                  .n_keys = sizeof keys / sizeof *keys - n_unknown - keeps_unit};
    status = cp_array_output_open(files->paths[i], &layout, &outputs[i], error);
    if (status == CP_OK) {
      status = cp_array_output_write(outputs[i], 0, cp_shape_count(&info->shape), files->results[i],
                                     error);
    }
  }
  for (int i = 0; i < N_OUTPUTS; ++i) {
    status = cp_array_output_close(outputs[i], status, error);
  }
  return status;
}

CpStatus cp_clean_job_run(CpCleanJob* job, CpError* error) {
  Files files = {0};
  CpStatus status = open_inputs(job, &files, error);
  status = status ? status : prepare_outputs(job, &files, error);
  status = status ? status : deconvolve(job, &files, error);
  status = status ? status : save(job, &files, error);
  for (int i = 0; i < N_OUTPUTS; ++i) {
    free(files.results[i]);
  }
  cp_array_file_free(files.mask.file);
  cp_array_file_free(files.psf.file);
  cp_array_file_free(files.dirty.file);
  return status;
}
