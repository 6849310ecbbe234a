cp_add_test(io_audio_file test_audio_file.c LIBRARIES cp_io)
cp_add_test(musescore test_musescore.c LIBRARIES cp_io)
cp_add_test(pair_list test_pair_list.c LIBRARIES cp_io)
cp_add_test(pool test_pool.c LIBRARIES cp_io)
