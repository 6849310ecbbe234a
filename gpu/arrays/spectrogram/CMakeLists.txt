target_sources(cp_gpu PRIVATE spectrogram.c spectrogram_cpu.c window.c)

# Not -ffast-math: a NaN must reach the frames that hold it, and no others.
set_source_files_properties(spectrogram_cpu.c TARGET_DIRECTORY cp_gpu
                            PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")

if(COLLAPARTE_CUDA)
  target_sources(collaparte-cuda PRIVATE batch_cuda.cu fused_cuda.cu spectrogram_cuda.cu)
endif()
