#include "score/remas/data.h"

#include "base/error.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the files are read as they lie");

typedef struct {
  const char* path;
  size_t item_bytes;
  void* items; ///< To be freed, even on failure
} Array;

/// Only a file's size tells whether its reals are single or double.
static CpStatus read_array(Array* array, size_t count, bool is_real, CpError* error) {
  struct stat entry;
  if (stat(array->path, &entry)) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m", array->path);
  }
  if (!S_ISREG(entry.st_mode)) {
    return CP_FAIL(error, CP_ERR_IO, "%s: not a regular file", array->path);
  }
  const size_t size = (size_t)entry.st_size;
  array->item_bytes = is_real && size == count * sizeof(float) ? sizeof(float) : sizeof(double);
  if (size != count * array->item_bytes) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s: has %zu bytes, but should hold %zu %s", array->path,
                   size, count, is_real ? "reals of 4 or 8 bytes" : "integers of 8 bytes");
  }
  array->items = malloc(size);
  if (!array->items) {
    return CP_OUT_OF_MEMORY(error);
  }
  FILE* const file = fopen(array->path, "rbe");
  if (!file) {
    return CP_FAIL(error, CP_ERR_IO, "%s: %m", array->path);
  }
  const bool is_whole = fread(array->items, 1, size, file) == size;
  fclose(file);
  return is_whole ? CP_OK : CP_FAIL(error, CP_ERR_IO, "%s: cannot be read to its end", array->path);
}

static double real_at(const Array* array, size_t index) {
  return array->item_bytes == sizeof(float) ? ((const float*)array->items)[index]
                                            : ((const double*)array->items)[index];
}

/// Scales a row to a peak of 1, which changes no distance and lets any double fit in a float.
static CpStatus scale_row(const Array* array, size_t first, size_t width, bool is_signed,
                          float* row, CpError* error) {
  double peak = 0;
  for (size_t i = first; i < first + width; ++i) {
    const double value = real_at(array, i);
    if (!isfinite(value) || (value < 0 && !is_signed)) {
      return CP_FAIL(error, CP_ERR_FORMAT, "%s: value %zu is %g", array->path, i, value);
    }
    peak = fmax(peak, fabs(value));
  }
  if (peak == 0) {
    return CP_FAIL(error, CP_ERR_FORMAT, "%s: values %zu to %zu are all zero", array->path, first,
                   first + width - 1);
  }
  for (size_t i = 0; i < width; ++i) {
    row[i] = (float)(real_at(array, first + i) / peak);
  }
  return CP_OK;
}

static CpStatus read_window(const char* path, CpRemasAnalysis* analysis, CpError* error) {
  Array array = {.path = path};
  CpStatus status = read_array(&array, CP_REMAS_WINDOW, true, error);
  status = status ? status : scale_row(&array, 0, CP_REMAS_WINDOW, true, analysis->window, error);
  free(array.items);
  return status;
}

static CpStatus read_bases(const char* path, CpRemasModel* model, CpError* error) {
  const size_t count = (size_t)model->n_bases;
  Array array = {.path = path};
  CpStatus status = read_array(&array, count * CP_REMAS_BANDS, true, error);
  if (status == CP_OK) {
    model->bases = calloc(count, sizeof *model->bases);
    status = model->bases ? CP_OK : CP_OUT_OF_MEMORY(error);
  }
  for (size_t i = 0; i < count && status == CP_OK; ++i) {
    status = scale_row(&array, i * CP_REMAS_BANDS, CP_REMAS_BANDS, false, model->bases[i], error);
  }
  free(array.items);
  return status;
}

/// Reads integers from 0 up to but not including `limit`.
static CpStatus read_indices(const char* path, int count, int limit, int* indices, CpError* error) {
  Array array = {.path = path};
  CpStatus status = read_array(&array, (size_t)count, false, error);
  for (int i = 0; i < count && status == CP_OK; ++i) {
    const int64_t index = ((const int64_t*)array.items)[i];
    if (index < 0 || index >= limit) {
      status = CP_FAIL(error, CP_ERR_FORMAT, "%s: value %d is %" PRId64 ", outside 0 to %d", path,
                       i, index, limit - 1);
    }
    indices[i] = (int)index;
  }
  free(array.items);
  return status;
}

static CpStatus read_bands(char* const* paths, CpRemasAnalysis* analysis, CpError* error) {
  int* const firsts = analysis->first_bins;
  int* const lasts = analysis->last_bins;
  CpStatus status =
      read_indices(paths[CP_PATH_LAST_BINS], CP_REMAS_BANDS, CP_REMAS_BINS, lasts, error);
  if (status == CP_OK) {
    status = read_indices(paths[CP_PATH_FIRST_BINS], CP_REMAS_BANDS, CP_REMAS_BINS, firsts, error);
  }
  for (int i = 0; i < CP_REMAS_BANDS && status == CP_OK; ++i) {
    if (lasts[i] < firsts[i]) {
      status = CP_FAIL(error, CP_ERR_FORMAT,
                       "%s: band %d ends at bin %d, before its start at %d; the file of upper "
                       "edges is named first",
                       paths[CP_PATH_LAST_BINS], i, lasts[i], firsts[i]);
    }
  }
  return status;
}

/// `columns` holds all the states' last frames, then their first frames, bases and anchor flags.
static CpStatus join_states(char* const* paths, const int* columns, CpRemasModel* model,
                            CpError* error) {
  const int count = model->n_states;
  bool has_sound = false;
  for (int i = 0; i < count; ++i) {
    const CpRemasState state = model->states[i] = (CpRemasState){
        columns[count + i], columns[i] + 1, columns[2 * count + i], columns[3 * count + i]};
    const int due = i ? model->states[i - 1].end_frame : 0;
    if (state.first_frame != due) {
      return CP_FAIL(error, CP_ERR_FORMAT,
                     "%s: state %d starts at frame %d, not %d; the file of ends is named first",
                     paths[CP_PATH_STATE_STARTS], i, state.first_frame, due);
    }
    if (state.end_frame <= state.first_frame) {
      return CP_FAIL(error, CP_ERR_FORMAT, "%s: state %d ends at frame %d, before its start at %d",
                     paths[CP_PATH_STATE_ENDS], i, columns[i], state.first_frame);
    }
    has_sound |= state.basis != CP_REMAS_SILENCE;
  }
  return has_sound ? CP_OK
                   : CP_FAIL(error, CP_ERR_FORMAT, "%s: every state is a rest",
                             paths[CP_PATH_STATE_BASES]);
}

static CpStatus read_states(char* const* paths, CpRemasModel* model, CpError* error) {
  const int limits[] = {CP_REMAS_MAX_FRAMES, CP_REMAS_MAX_FRAMES, model->n_bases, 2};
  const int n_columns = sizeof limits / sizeof *limits;
  const int count = model->n_states;
  int* const columns = calloc((size_t)count, sizeof limits);
  model->states = calloc((size_t)count, sizeof *model->states);
  CpStatus status = columns && model->states ? CP_OK : CP_OUT_OF_MEMORY(error);
  for (int i = 0; i < n_columns && status == CP_OK; ++i) {
    status =
        read_indices(paths[CP_PATH_STATE_ENDS + i], count, limits[i], &columns[i * count], error);
  }
  status = status ? status : join_states(paths, columns, model, error);
  free(columns);
  return status;
}

CpStatus cp_remas_data_read(char* const paths[CP_REMAS_PATHS], CpRemasModel* model,
                            CpError* error) {
  CpStatus status = read_window(paths[CP_PATH_WINDOW], &model->analysis, error);
  status = status ? status : read_bases(paths[CP_PATH_BASES], model, error);
  status = status ? status : read_bands(paths, &model->analysis, error);
  return status ? status : read_states(paths, model, error);
}
