cp_add_test(io_audio_file test_audio_file.c LIBRARIES cp_io)
