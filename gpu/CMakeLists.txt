set(vector_sources ear/bands_cpu.c ear/ear_cpu.c ear/product_cpu.c lattice/lattice_cpu.c)
add_library(cp_gpu OBJECT ${vector_sources} ear/weights.c module.c tracker/tracker.c
                          tracker/tracker_cpu.c)
target_link_libraries(cp_gpu PUBLIC PkgConfig::fftw3f Threads::Threads ${CMAKE_DL_LIBS} m)

# Sums may be reordered and divisions approximated. Only finite samples reach this code.
set_source_files_properties(${vector_sources} PROPERTIES COMPILE_OPTIONS
                                                         "-O3;-ffast-math;-fopenmp-simd")

set(weights ${CMAKE_CURRENT_SOURCE_DIR}/ear/weights.bin)
file(SIZE ${weights} weights_bytes)
set_source_files_properties(
  ear/weights.c
  PROPERTIES OBJECT_DEPENDS ${weights}
             COMPILE_DEFINITIONS
             "CP_EAR_WEIGHTS_PATH=\"${weights}\";CP_EAR_WEIGHTS_BYTES=${weights_bytes}")
