add_library(cp_trial STATIC trial.c)
target_link_libraries(cp_trial PUBLIC cp_support PkgConfig::cmocka)

foreach(topic input control waiting jumps playing signs sound confidence findings)
  cp_add_test(follow_${topic} test_${topic}.c LIBRARIES cp_trial)
endforeach()
target_link_libraries(test_follow_confidence PRIVATE cp_duet)
cp_add_test_command(follow_signs_cuda test_follow_signs gpu)

cp_add_subdirectories()
