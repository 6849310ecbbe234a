target_sources(cp_gpu PRIVATE convolve_cpu.c back_end_cpu.c layout.c loop_cpu.c noise.c options.c
                              plan.c psf.c run.c shapes.c terms.c)
# Without -ffast-math, because NaN marks where no component may go.
set_source_files_properties(convolve_cpu.c back_end_cpu.c loop_cpu.c psf.c TARGET_DIRECTORY cp_gpu
                            PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")

if(COLLAPARTE_CUDA)
  target_sources(collaparte-cuda PRIVATE back_end_cuda.cu loop_cuda.cu)
endif()
