// The pitch network on a GPU against PyTorch. Skipped where there is no GPU.
#include "gpu/pitch_net/weights.h"
#include "tests/gpu/net_on_gpu.h"
#include "tests/gpu/net_reference.h"
#include "tests/support/gpu.h"

// Single hops overlap their kernels, and whole blocks go through cuBLAS.
static void agrees_with_pytorch_in_launches_of_any_size(void** state) {
  (void)state;
  static CpNetReference reference;
  static CpPitchEvidence heard[CP_REFERENCE_HOPS];
  cp_net_reference_read(&reference);
  const int sizes[] = {1, 13, CP_BLOCK_HOPS - 1, CP_BLOCK_HOPS};
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; ++i) {
    assert_int_equal(cp_net_on_gpu(&cp_net_weights, (const float*)reference.samples,
                                   CP_REFERENCE_HOPS, sizes[i], heard),
                     0);
    cp_net_reference_check(&reference, heard);
  }
}

int main(void) {
  cp_skip_without_gpu();
  const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_pytorch_in_launches_of_any_size)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
