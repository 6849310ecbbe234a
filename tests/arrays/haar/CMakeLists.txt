# One program checks either back end against the definition.
cp_add_test(haar_pyramid test_pyramid.c)
cp_add_test_command(haar_pyramid_cuda test_haar_pyramid gpu)

cp_add_test(haar_command test_command.c LIBRARIES cp_io cp_run)
