cp_folder_sources(sources "_plugin[.]c$")
# The library does not export base/, so the program has a copy of its own.
add_library(cp_io STATIC ${sources} $<TARGET_OBJECTS:cp_base>)
target_link_libraries(cp_io PUBLIC PkgConfig::liblo PkgConfig::libpng
                                   PkgConfig::sndfile Threads::Threads ${CMAKE_DL_LIBS} m)
cp_add_plugin(fits cp_io arrays/fits_plugin.c LIBRARIES PkgConfig::cfitsio)
cp_add_plugin(ffmpeg cp_io audio/ffmpeg_plugin.c LIBRARIES PkgConfig::ffmpeg)
