add_library(cp_clean_case STATIC case.c)
target_link_libraries(cp_clean_case PUBLIC cp_internal PkgConfig::cmocka)

# Each program checks either back end.
foreach(topic definition ending geometry recovery)
  cp_add_test(clean_${topic} test_${topic}.c LIBRARIES cp_clean_case)
  cp_add_test_command(clean_${topic}_cuda test_clean_${topic} gpu)
endforeach()

cp_add_test(clean_command test_command.c LIBRARIES cp_offline cp_io cp_run)
