cp_add_test(aligner test_aligner.c LIBRARIES cp_trial)
cp_add_test(align_timeline test_timeline.c LIBRARIES cp_offline cp_support)
