set(vector_sources pitch_net/bands_cpu.c pitch_net/network_cpu.c pitch_net/product_cpu.c lattice/lattice_cpu.c
                   lattice/evidence_cpu.c
                   remas/rough_bases.c remas/spectrum_cpu.c remas/warper_cpu.c)
add_library(cp_gpu OBJECT ${vector_sources} cores.c pitch_net/weights.c fft_cpu.c module.c remas/warper.c
                          tracker/tracker.c tracker/tracker_cpu.c)
target_link_libraries(cp_gpu PUBLIC PkgConfig::fftw3f Threads::Threads
                                    ${CMAKE_DL_LIBS} m)

# Sums may be reordered and divisions approximated. Only finite samples reach this code.
set_source_files_properties(${vector_sources} PROPERTIES COMPILE_OPTIONS
                                                         "-O3;-ffast-math")

set(weights ${CMAKE_CURRENT_SOURCE_DIR}/pitch_net/weights.bin)
file(SIZE ${weights} weights_bytes)
set_source_files_properties(
  pitch_net/weights.c
  PROPERTIES OBJECT_DEPENDS ${weights}
             COMPILE_DEFINITIONS
             "CP_NET_WEIGHTS_PATH=\"${weights}\";CP_NET_WEIGHTS_BYTES=${weights_bytes}")

if(COLLAPARTE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  add_library(collaparte-cuda MODULE pitch_net/network_cuda.cu lattice/lattice_cuda.cu module.cu
                                     remas/hop_cuda.cu remas/warper_cuda.cu tracker/tracker_cuda.cu)
  target_link_libraries(collaparte-cuda PRIVATE CUDA::cublas CUDA::cufft)
  target_compile_options(collaparte-cuda PRIVATE --use_fast_math -Xcompiler=-Wall,-Wextra,-Wshadow
                                                 $<$<BOOL:${COLLAPARTE_WERROR}>:-Werror=all-warnings>)
  # The toolkit's libraries are often outside the loader's path, so the module remembers where.
  set_target_properties(collaparte-cuda PROPERTIES CUDA_STANDARD 17 INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
endif()

# Each adds its sources to cp_gpu and collaparte-cuda. For a source's own options, it says
# set_source_files_properties(... TARGET_DIRECTORY cp_gpu PROPERTIES ...).
cp_add_subdirectories()
