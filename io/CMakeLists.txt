file(GLOB osc_sources CONFIGURE_DEPENDS osc*.c)
add_library(cp_io STATIC audio_file.c ${osc_sources})
target_link_libraries(cp_io PUBLIC PkgConfig::liblo PkgConfig::sndfile m)
