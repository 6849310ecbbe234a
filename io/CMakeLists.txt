add_library(
  cp_io STATIC
  audio_file.c
  csv.c
  musescore.c
  osc.c
  osc_sockets.c
  pair_line.c
  pair_list.c
  plugin.c
  pool.c
  printable.c
  repertoire.c
  score_files.c
  whole_file.c)
target_link_libraries(cp_io PUBLIC OpenMP::OpenMP_C PkgConfig::liblo PkgConfig::libpng
                                   PkgConfig::sndfile Threads::Threads ${CMAKE_DL_LIBS} m)
