add_library(
  cp_io STATIC
  array.c
  array_audio.c
  array_file.c
  array_output.c
  array_source.c
  array_stored.c
  audio_file.c
  csv.c
  fits.c
  haar_file.c
  musescore.c
  npy.c
  osc.c
  osc_sockets.c
  pair_line.c
  pair_list.c
  plugin.c
  png_file.c
  pool.c
  printable.c
  raw_file.c
  repertoire.c
  score_files.c
  whole_file.c)
target_link_libraries(cp_io PUBLIC OpenMP::OpenMP_C PkgConfig::liblo PkgConfig::libpng
                                   PkgConfig::sndfile Threads::Threads ${CMAKE_DL_LIBS} m)
cp_add_plugin(fits cp_io fits_plugin.c LIBRARIES PkgConfig::cfitsio)
