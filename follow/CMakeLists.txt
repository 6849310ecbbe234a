cp_folder_sources(sources)
add_library(cp_follow OBJECT ${sources})
target_link_libraries(cp_follow PUBLIC PkgConfig::speexdsp m)
set_source_files_properties(resampler.c PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math")
