add_library(cp_io STATIC audio_file.c osc.c)
target_link_libraries(cp_io PUBLIC PkgConfig::liblo PkgConfig::sndfile m)
