cp_add_test(formulas test_formulas.c)
cp_add_test(ear test_ear.c LIBRARIES cp_support)
cp_add_test(cuda_follower test_cuda_follower.c LIBRARIES cp_support)
