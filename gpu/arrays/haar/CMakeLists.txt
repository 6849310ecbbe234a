target_sources(cp_gpu PRIVATE haar.c haar_cpu.c)
# Without -ffast-math, because arrays may hold blanks.
set_source_files_properties(haar_cpu.c TARGET_DIRECTORY cp_gpu PROPERTIES COMPILE_OPTIONS -O3)

if(COLLAPARTE_CUDA)
  target_sources(collaparte-cuda PRIVATE haar_cuda.cu)
endif()
