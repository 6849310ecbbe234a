cp_add_test(io_audio_file test_audio_file.c LIBRARIES cp_io)
cp_add_test(pair_list test_pair_list.c LIBRARIES cp_io)
cp_add_test(array_file test_array_file.c LIBRARIES cp_io PkgConfig::cfitsio)
cp_add_test(array_output test_array_output.c LIBRARIES cp_io)
