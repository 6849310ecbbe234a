cp_folder_sources(sources "_plugin[.]c$")
add_library(cp_io STATIC ${sources})
target_link_libraries(cp_io PUBLIC OpenMP::OpenMP_C PkgConfig::liblo PkgConfig::libpng
                                   PkgConfig::sndfile Threads::Threads ${CMAKE_DL_LIBS} m)
cp_add_plugin(fits cp_io fits_plugin.c LIBRARIES PkgConfig::cfitsio)
