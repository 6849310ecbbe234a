cp_add_test(musescore test_musescore.c LIBRARIES cp_remote)
