# One program checks either back end against the definition.
cp_add_test(clean_deconvolution test_deconvolution.c)
cp_add_test_command(clean_deconvolution_cuda test_clean_deconvolution gpu)

cp_add_test(clean_command test_command.c LIBRARIES cp_offline cp_run)
