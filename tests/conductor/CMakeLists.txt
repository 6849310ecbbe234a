cp_add_test(clock test_clock.c)
cp_add_test(conductor test_conductor.c rehearsal.c LIBRARIES cp_support)
