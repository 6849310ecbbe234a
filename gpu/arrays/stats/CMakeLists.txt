target_sources(cp_gpu PRIVATE columns_cpu.c stats.c stats_cpu.c tally_cpu.c tiles_cpu.c)

# No fast math, because NaN is a blank, and subnormal numbers are values like any other.
set_source_files_properties(columns_cpu.c tally_cpu.c TARGET_DIRECTORY cp_gpu
                            PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math;-fno-math-errno")
if(COLLAPARTE_CUDA)
  target_sources(collaparte-cuda PRIVATE stats_cuda.cu)
  set_source_files_properties(stats_cuda.cu TARGET_DIRECTORY collaparte-cuda
                              PROPERTIES COMPILE_OPTIONS --ftz=false)
endif()
