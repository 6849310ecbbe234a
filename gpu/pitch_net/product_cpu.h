// The pitch network's small matrix products. At these sizes a BLAS spends longer packing than
// multiplying.
#ifndef COLLAPARTE_GPU_PITCH_NET_PRODUCT_CPU_H
#define COLLAPARTE_GPU_PITCH_NET_PRODUCT_CPU_H

enum {
  CP_PRODUCT_ROWS = 4,     ///< `n_out` is a multiple of this
  CP_PRODUCT_COLUMNS = 16, ///< `n_columns` is a multiple of this
};

/// out[j][c] = bias[j] + the sum over i of weights[i][j] * in[i][c].
typedef struct {
  const float* const* in; ///< Rows may lie anywhere and overlap, which makes it a convolution
  const float* weights;
  const float* bias;
  float* out;
  int n_in, n_out, n_columns;
} CpProduct;

void cp_product_run(const CpProduct* product);

/// Adds the sum over i of weights[i][j] * in[i] to each sums[j]. `n_in` is a multiple of
/// CP_PRODUCT_ROWS.
void cp_product_add(const float* in, const float* weights, int n_in, int n_out, float* sums);

#endif
