add_library(
  cp_io STATIC
  audio_file.c
  csv.c
  musescore.c
  osc.c
  osc_sockets.c
  pair_line.c
  pair_list.c
  pool.c
  printable.c
  repertoire.c
  score_files.c
  whole_file.c)
target_link_libraries(cp_io PUBLIC PkgConfig::liblo PkgConfig::sndfile Threads::Threads m)
