cp_add_test(clock test_clock.c)
cp_add_test(conductor test_conductor.c rehearsal.c LIBRARIES cp_support)
cp_add_test(conductor_by_ear test_by_ear.c rehearsal.c LIBRARIES cp_support)
cp_add_test(conductor_repertoire test_repertoire.c LIBRARIES cp_support)
