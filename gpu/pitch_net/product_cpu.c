#include "gpu/pitch_net/product_cpu.h"

#include "gpu/formula.h"

enum {
  WIDE = 6 * CP_PRODUCT_COLUMNS, // Fills 24 of AVX-512's 32 registers
};

// `width` is a constant at each call, so that the sums stay in registers.
CP_FORMULA void run_tile(const CpProduct* product, int row, int column, int width) {
  float sums[CP_PRODUCT_ROWS][WIDE];
#pragma GCC unroll 4
  for (int j = 0; j < CP_PRODUCT_ROWS; ++j) {
#pragma omp simd
    for (int c = 0; c < width; ++c) {
      sums[j][c] = product->bias[row + j];
    }
  }
  for (int i = 0; i < product->n_in; ++i) {
    const float* const in = product->in[i] + column;
    const float* const weights = product->weights + i * product->n_out + row;
#pragma GCC unroll 4
    for (int j = 0; j < CP_PRODUCT_ROWS; ++j) {
#pragma omp simd
      for (int c = 0; c < width; ++c) {
        sums[j][c] += weights[j] * in[c];
      }
    }
  }
#pragma GCC unroll 4
  for (int j = 0; j < CP_PRODUCT_ROWS; ++j) {
    float* const out = product->out + (row + j) * product->n_columns + column;
#pragma omp simd
    for (int c = 0; c < width; ++c) {
      out[c] = sums[j][c];
    }
  }
}

static bool has_wide_registers(void) {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512f");
#else
  return false;
#endif
}

CP_VECTORISED static void run_tiles(const CpProduct* product) {
  for (int row = 0; row < product->n_out; row += CP_PRODUCT_ROWS) {
    int column = 0;
    for (; has_wide_registers() && column + WIDE <= product->n_columns; column += WIDE) {
      run_tile(product, row, column, WIDE);
    }
    for (; column < product->n_columns; column += CP_PRODUCT_COLUMNS) {
      run_tile(product, row, column, CP_PRODUCT_COLUMNS);
    }
  }
}

void cp_product_run(const CpProduct* product) {
  run_tiles(product);
}

// Four inputs at a time, or the loop would wait on its own stores.
CP_VECTORISED static void add_rows(const float* in, const float* weights, int n_in, int n_out,
                                   float* restrict sums) {
  for (int i = 0; i < n_in; i += CP_PRODUCT_ROWS) {
#pragma omp simd
    for (int j = 0; j < n_out; ++j) {
      float sum = 0;
#pragma GCC unroll 4
      for (int k = 0; k < CP_PRODUCT_ROWS; ++k) {
        sum += in[i + k] * weights[(i + k) * n_out + j];
      }
      sums[j] += sum;
    }
  }
}

void cp_product_add(const float* in, const float* weights, int n_in, int n_out, float* sums) {
  add_rows(in, weights, n_in, n_out, sums);
}
