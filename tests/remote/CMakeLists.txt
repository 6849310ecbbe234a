cp_add_test(musescore test_musescore.c LIBRARIES cp_remote)
cp_add_test(link_steering test_link_steering.c ../conduct/rehearsal.c
            LIBRARIES cp_remote cp_support)
