// 2-D transforms on all cores, as rows and then strips of columns. A spectrum is stored column
// after column, and rows that are empty or not wanted are never transformed.
#include "gpu/arrays/clean/back_end_cpu.h"

enum {
  PIECE_PIXELS = 1 << 14 ///< That a core takes at a time, at least
};

/// A transform from `source` to `spectrum`, or back from `factors` to `sink`.
typedef struct {
  const CpCleanCpu* cpu;
  CpCleanGrid grid;
  CpCleanTransforms plans;
  fftwf_complex* bins; ///< The spectra of the rows
  const CpCleanSource* source;
  fftwf_complex* spectrum;
  const float* const* factors;
  const CpCleanSink* sink;
} Job;

static Job job_on(CpCleanWorkspace* workspace, CpCleanGridName name) {
  const CpCleanCpu* const cpu = (CpCleanCpu*)workspace;
  return (Job){cpu, workspace->grids[name], cpu->transforms[name],
               .bins = (fftwf_complex*)workspace->scratch[0]};
}

static float* own_line(const Job* job, CpPiece piece) {
  return job->cpu->lines + piece.core * job->cpu->line_floats;
}

static void share_rows(Job* job, int count, CpPieceWork* work) {
  cp_share_work((size_t)count, PIECE_PIXELS / (size_t)job->grid.width, work, job);
}

static void share_strips(Job* job, CpPieceWork* work) {
  cp_share_work((size_t)job->grid.width / 2 / CP_CLEAN_STRIP + 1,
                PIECE_PIXELS / CP_CLEAN_STRIP / (size_t)job->grid.height, work, job);
}

static ptrdiff_t bins_pitch(CpCleanGrid grid) {
  return grid.width / 2 + CP_CLEAN_STRIP;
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
      memcpy(strip[i * cp_strip_pitch(grid) + y], is_empty ? zero : bins[y * bins_pitch(grid) + i],
             sizeof zero);
    }
  }
}

static void transform_rows(void* context, CpPiece rows) {
  const Job* const job = context;
  float* const line = own_line(job, rows);
  for (int place = (int)rows.first; place < (int)rows.end; ++place) {
    const int y = cp_clean_source_y(job->source, place, job->grid.height);
    if (y >= 0) {
      read_row(*job->source, y, job->grid.width, line);
      fftwf_execute_dft_r2c(job->plans.row, line, job->bins + place * bins_pitch(job->grid));
    }
  }
}

static void transform_strips(void* context, CpPiece strips) {
  const Job* const job = context;
  const CpCleanGrid grid = job->grid;
  fftwf_complex* const strip = (fftwf_complex*)own_line(job, strips);
  for (size_t index = strips.first; index < strips.end; ++index) {
    const int first = (int)index * CP_CLEAN_STRIP;
    gather_strip(job->bins + first, grid, job->source, strip);
    for (int i = 0; i < CP_CLEAN_STRIP && first + i <= grid.width / 2; ++i) {
      fftwf_execute_dft(job->plans.column, strip + i * cp_strip_pitch(grid),
                        job->spectrum + (ptrdiff_t)(first + i) * grid.height);
    }
  }
}

void cp_clean_cpu_transform(CpCleanWorkspace* workspace, CpCleanGridName name,
                            const CpCleanSource* source, float* spectrum) {
  Job job = job_on(workspace, name);
  job.source = source;
  job.spectrum = (fftwf_complex*)spectrum;
  share_rows(&job, job.grid.height, transform_rows);
  share_strips(&job, transform_strips);
}

CP_VECTORISED static void multiply_spectra(const float* const spectra[3], ptrdiff_t first,
                                           int count, float scale, float* restrict product) {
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
static void transform_strips_back(void* context, CpPiece strips) {
  const Job* const job = context;
  const CpCleanGrid grid = job->grid;
  fftwf_complex* const strip = (fftwf_complex*)own_line(job, strips);
  fftwf_complex* const product = strip + CP_CLEAN_STRIP * cp_strip_pitch(grid);
  for (size_t index = strips.first; index < strips.end; ++index) {
    const int first = (int)index * CP_CLEAN_STRIP;
    for (int i = 0; i < CP_CLEAN_STRIP && first + i <= grid.width / 2; ++i) {
      multiply_spectra(job->factors, (ptrdiff_t)(first + i) * grid.height, grid.height,
                       1 / ((float)grid.width * (float)grid.height), (float*)product);
      fftwf_execute_dft(job->plans.column_back, product, strip + i * cp_strip_pitch(grid));
    }
    const CpCleanSink sink = *job->sink;
    fftwf_complex* const bins = job->bins + first;
    for (int y = 0; y < sink.height; ++y) {
      const int place = cp_clean_wrap(sink.grid_y + y, grid.height);
      for (int i = 0; i < CP_CLEAN_STRIP; ++i) {
        memcpy(bins[y * bins_pitch(grid) + i], strip[i * cp_strip_pitch(grid) + place],
               sizeof *bins);
      }
    }
  }
}

CP_VECTORISED static void write_row(CpCleanSink sink, int y, int width, const float* line) {
  for (int x = 0; x < sink.width; ++x) {
    cp_clean_write(&sink, x, y, line ? line[cp_clean_wrap(sink.grid_x + x, width)] : 0);
  }
}

static void transform_rows_back(void* context, CpPiece rows) {
  const Job* const job = context;
  float* const line = job->factors[0] ? own_line(job, rows) : NULL;
  for (int y = (int)rows.first; y < (int)rows.end; ++y) {
    if (line) {
      fftwf_execute_dft_c2r(job->plans.row_back, job->bins + y * bins_pitch(job->grid), line);
    }
    write_row(*job->sink, y, job->grid.width, line);
  }
}

void cp_clean_cpu_convolve(CpCleanWorkspace* workspace, CpCleanGridName name,
                           const float* const spectra[3], const CpCleanSink* sink) {
  Job job = job_on(workspace, name);
  job.factors = spectra;
  job.sink = sink;
  if (spectra[0]) {
    share_strips(&job, transform_strips_back);
  }
  share_rows(&job, sink->height, transform_rows_back);
}
