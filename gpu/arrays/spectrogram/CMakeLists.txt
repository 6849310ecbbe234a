set(vector_sources abreast_cpu.c chirp_cpu.c parts_cpu.c spectrogram_cpu.c)
target_sources(cp_gpu PRIVATE ${vector_sources} spectrogram.c transform_cpu.c window.c)

# Not -ffast-math: a NaN must reach the frames that hold it, and no others.
set_source_files_properties(${vector_sources} TARGET_DIRECTORY cp_gpu
                            PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")

if(COLLAPARTE_CUDA)
  target_sources(collaparte-cuda PRIVATE batch_cuda.cu detour.cu fft.cu fused_cuda.cu rough_cuda.cu
                                         smooth_cuda.cu spectrogram_cuda.cu)
endif()
