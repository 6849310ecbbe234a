#include "gpu/arrays/clean/back_end_cpu.h"

#include "base/error.h"
#include "gpu/cores.h"

#include <stdatomic.h>
#include <unistd.h>

enum {
  LINE_PEAKS = CP_CACHE_LINE / sizeof(int32_t), ///< No two cores' rows share a line of them
  CHUNK = 1 << 18,                              ///< Floats that a thread copies or fills at a time
};

static CpStatus fetch(int index, void* to, const void* from, size_t bytes, CpError* error) {
  (void)index, (void)error;
  memcpy(to, from, bytes);
  return CP_OK;
}

static void close_workspace(CpCleanWorkspace* workspace) {
  CpCleanCpu* const cpu = (CpCleanCpu*)workspace;
  for (int grid = 0; grid < CP_N_GRIDS; ++grid) {
    cp_fft_free(cpu->transforms[grid].row);
    cp_fft_free(cpu->transforms[grid].row_back);
    cp_fft_free(cpu->transforms[grid].column);
    cp_fft_free(cpu->transforms[grid].column_back);
  }
  free(cpu->shares);
  free(cpu->row_peaks);
  free(cpu->tile_peaks);
  free(cpu->lines);
  free(cpu->memory);
  free(cpu);
  cp_cores_release();
}

static bool allocate(CpCleanCpu* cpu, size_t bytes) {
  const CpCleanField* const field = &cpu->base.field;
  for (int grid = 0; grid < CP_N_GRIDS; ++grid) {
    const CpCleanGrid size = cpu->base.grids[grid];
    const size_t floats = (size_t)(size.width + 2 * (CP_CLEAN_STRIP + 1) * cp_strip_pitch(size));
    cpu->line_floats = MAX(cpu->line_floats, floats);
  }
  cpu->n_threads = (int)cp_core_count();
  cpu->tiles_pitch = roundup(field->pitch / CP_CLEAN_TILE, LINE_PEAKS);
  const size_t threads = (size_t)cpu->n_threads;
  const size_t rows = (size_t)field->n_scales * (size_t)field->rows;
  // Linux would promise more than there is, and end the program later.
  if (bytes / (size_t)sysconf(_SC_PAGESIZE) > (size_t)sysconf(_SC_PHYS_PAGES)) {
    return false;
  }
  cpu->memory = cp_aligned_memory(bytes);
  cpu->lines = cp_aligned_zeros(threads * cpu->line_floats * sizeof(float));
  cpu->tile_peaks = cp_aligned_zeros(rows * (size_t)cpu->tiles_pitch * sizeof(int32_t));
  cpu->row_peaks = cp_aligned_zeros((rows + threads) * sizeof(int32_t));
  cpu->shares = cp_aligned_zeros(threads * sizeof *cpu->shares);
  return cpu->memory && cpu->lines && cpu->tile_peaks && cpu->row_peaks && cpu->shares;
}

static CpStatus open_workspace(int index, const CpCleanWorkspace* sizes, size_t bytes,
                               CpCleanWorkspace** workspace, void** memory, CpError* error) {
  (void)index;
  CpCleanCpu* const cpu = calloc(1, sizeof *cpu);
  if (!cpu) {
    return CP_OUT_OF_MEMORY(error);
  }
  cp_cores_retain();
  cpu->base = *sizes;
  if (!allocate(cpu, bytes)) {
    close_workspace(&cpu->base);
    return CP_FAIL(error, CP_ERR_MEMORY, "out of memory: this CLEAN needs %zu MiB", bytes >> 20U);
  }
  fftwf_complex* const bins = cpu->memory; // Plans only note how their arrays are aligned
  fftwf_complex* const line = (fftwf_complex*)cpu->lines;
  for (int grid = 0; grid < CP_N_GRIDS; ++grid) {
    const CpCleanGrid size = sizes->grids[grid];
    cpu->transforms[grid] = (CpCleanTransforms){
        cp_fft_new(size.width, cpu->lines, bins), cp_fft_new_inverse(size.width, bins, cpu->lines),
        cp_fft_new_complex(size.height, line, bins, FFTW_FORWARD),
        cp_fft_new_complex(size.height, line, bins, FFTW_BACKWARD)};
  }
  *workspace = &cpu->base;
  *memory = cpu->memory;
  return CP_OK;
}

static CpStatus wait_for(CpCleanWorkspace* workspace, CpError* error) {
  (void)workspace, (void)error;
  return CP_OK;
}

typedef struct {
  float* to;
  const float* from; ///< NULL to fill with the byte
  int byte;
} Writing;

static void write_floats(void* context, CpPiece floats) {
  const Writing* const writing = context;
  const size_t bytes = (floats.end - floats.first) * sizeof(float);
  if (writing->from) {
    memcpy(writing->to + floats.first, writing->from + floats.first, bytes);
  } else {
    memset(writing->to + floats.first, writing->byte, bytes);
  }
}

static void copy(CpCleanWorkspace* workspace, float* to, const float* from, size_t count,
                 size_t stride) {
  (void)workspace;
  if (stride > 1) {
    for (size_t i = 0; i < count; ++i) {
      to[i] = from[i * stride];
    }
    return;
  }
  cp_share_work(count, CHUNK, write_floats, &(Writing){to, from, 0});
}

static void fill(CpCleanWorkspace* workspace, float* to, int byte, size_t count) {
  (void)workspace;
  cp_share_work(count, CHUNK, write_floats, &(Writing){to, NULL, byte});
}

typedef struct {
  const CpCleanSource* source;
  atomic_bool is_found;
} Search;

static void search_rows(void* context, CpPiece rows) {
  Search* const search = context;
  const CpCleanSource source = *search->source;
  for (int y = (int)rows.first; y < (int)rows.end && !search->is_found; ++y) {
    int found = 0;
    for (int x = 0; x < source.width; ++x) {
      found |= cp_clean_read(&source, x, y) != 0;
    }
    if (found) {
      search->is_found = true;
    }
  }
}

static bool any(CpCleanWorkspace* workspace, const CpCleanSource* source) {
  (void)workspace;
  Search search = {source, false};
  cp_share_work((size_t)source->height, CHUNK / (size_t)source->width, search_rows, &search);
  return search.is_found;
}

const CpCleanBackEnd cp_cpu_clean = {
    .fetch = fetch,
    .open = open_workspace,
    .close = close_workspace,
    .wait = wait_for,
    .copy = copy,
    .fill = fill,
    .any = any,
    .transform = cp_clean_cpu_transform,
    .convolve = cp_clean_cpu_convolve,
    .scan = cp_clean_cpu_scan,
    .iterate = cp_clean_cpu_iterate,
};
