// 2-D transforms on all cores, as rows and then strips of columns. A spectrum is stored column
// after column, and rows that are empty or not wanted are never transformed.
#include "gpu/clean/engine_cpu.h"

#include <omp.h>

static float* own_line(const CpCleanCpu* cpu) {
  return cpu->lines + (size_t)omp_get_thread_num() * cpu->line_floats;
}

static ptrdiff_t bins_pitch(CpCleanGrid grid) {
  return grid.width / 2 + CP_CLEAN_STRIP;
}

/// Padded, so that a strip's columns do not compete for one set of the cache.
static ptrdiff_t strip_pitch(CpCleanGrid grid) {
  return grid.height + 8;
}

CP_VECTORISED static void read_row(CpCleanSource source, int y, int width, float* restrict line) {
  for (int place = 0; place < width; ++place) {
    const int x = cp_clean_source_x(&source, place, width);
    line[place] = x < 0 ? 0 : cp_clean_read(&source, x, y);
  }
}

static void gather_strip(fftwf_complex* bins, CpCleanGrid grid, const CpCleanSource* source,
                         fftwf_complex* strip) {
  for (int y = 0; y < grid.height; ++y) {
    const bool is_empty = cp_clean_source_y(source, y, grid.height) < 0;
    for (int i = 0; i < CP_CLEAN_STRIP; ++i) {
      static const fftwf_complex zero = {0, 0};
      memcpy(strip[i * strip_pitch(grid) + y], is_empty ? zero : bins[y * bins_pitch(grid) + i],
             sizeof zero);
    }
  }
}

void cp_clean_cpu_transform(CpCleanEngine* engine, CpCleanGridName name,
                            const CpCleanSource* source, float* spectrum) {
  const CpCleanCpu* const cpu = (CpCleanCpu*)engine;
  const CpCleanGrid grid = engine->grids[name];
  fftwf_complex* const bins = (fftwf_complex*)engine->scratch[0];
  fftwf_complex* const columns = (fftwf_complex*)spectrum;
#pragma omp parallel num_threads(cpu->n_threads)
  {
    float* const line = own_line(cpu);
#pragma omp for schedule(dynamic, 16)
    for (int place = 0; place < grid.height; ++place) {
      const int y = cp_clean_source_y(source, place, grid.height);
      if (y >= 0) {
        read_row(*source, y, grid.width, line);
        fftwf_execute_dft_r2c(cpu->transforms[name].row, line, bins + place * bins_pitch(grid));
      }
    }
    fftwf_complex* const strip = (fftwf_complex*)line;
#pragma omp for
    for (int first = 0; first <= grid.width / 2; first += CP_CLEAN_STRIP) {
      gather_strip(bins + first, grid, source, strip);
      for (int i = 0; i < CP_CLEAN_STRIP && first + i <= grid.width / 2; ++i) {
        fftwf_execute_dft(cpu->transforms[name].column, strip + i * strip_pitch(grid),
                          columns + (ptrdiff_t)(first + i) * grid.height);
      }
    }
  }
}

CP_VECTORISED static void multiply(const float* const spectra[3], ptrdiff_t first, int count,
                                   float scale, float* restrict product) {
  for (int i = 0; i < 2 * count; ++i) {
    product[i] = scale * spectra[0][2 * first + i];
  }
  for (int k = 1; k < 3; ++k) {
    if (spectra[k]) {
      const float* const other = spectra[k] + 2 * first;
      for (ptrdiff_t i = 0; i < count; ++i) {
        cp_clean_multiply(&product[2 * i], &product[2 * i + 1], other[2 * i], other[2 * i + 1]);
      }
    }
  }
}

/// Leaves in `bins` the spectra of the sink's rows.
static void transform_strip_back(const CpCleanCpu* cpu, CpCleanGridName name,
                                 const float* const spectra[3], const CpCleanSink* sink, int first,
                                 fftwf_complex* bins) {
  const CpCleanGrid grid = cpu->base.grids[name];
  fftwf_complex* const strip = (fftwf_complex*)own_line(cpu);
  fftwf_complex* const product = strip + CP_CLEAN_STRIP * strip_pitch(grid);
  for (int i = 0; i < CP_CLEAN_STRIP && first + i <= grid.width / 2; ++i) {
    multiply(spectra, (ptrdiff_t)(first + i) * grid.height, grid.height,
             1 / ((float)grid.width * (float)grid.height), (float*)product);
    fftwf_execute_dft(cpu->transforms[name].column_back, product, strip + i * strip_pitch(grid));
  }
  for (int y = 0; y < sink->height; ++y) {
    const int place = cp_clean_wrap(sink->grid_y + y, grid.height);
    for (int i = 0; i < CP_CLEAN_STRIP; ++i) {
      memcpy(bins[y * bins_pitch(grid) + first + i], strip[i * strip_pitch(grid) + place],
             sizeof *bins);
    }
  }
}

CP_VECTORISED static void write_row(CpCleanSink sink, int y, int width, const float* line) {
  for (int x = 0; x < sink.width; ++x) {
    cp_clean_write(&sink, x, y, line ? line[cp_clean_wrap(sink.grid_x + x, width)] : 0);
  }
}

void cp_clean_cpu_convolve(CpCleanEngine* engine, CpCleanGridName name,
                           const float* const spectra[3], const CpCleanSink* sink) {
  const CpCleanCpu* const cpu = (CpCleanCpu*)engine;
  const CpCleanGrid grid = engine->grids[name];
  fftwf_complex* const bins = (fftwf_complex*)engine->scratch[0];
#pragma omp parallel num_threads(cpu->n_threads)
  {
    float* const line = spectra[0] ? own_line(cpu) : NULL;
    if (line) {
#pragma omp for
      for (int first = 0; first <= grid.width / 2; first += CP_CLEAN_STRIP) {
        transform_strip_back(cpu, name, spectra, sink, first, bins);
      }
    }
#pragma omp for
    for (int y = 0; y < sink->height; ++y) {
      if (line) {
        fftwf_execute_dft_c2r(cpu->transforms[name].row_back, bins + y * bins_pitch(grid), line);
      }
      write_row(*sink, y, grid.width, line);
    }
  }
}
