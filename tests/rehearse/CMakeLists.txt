cp_add_test(rehearse test_rehearse.c LIBRARIES cp_fixture)
cp_add_test(solo_part test_solo_part.c LIBRARIES cp_cli)
cp_add_test(practice_keys test_keys.c LIBRARIES cp_cli)
