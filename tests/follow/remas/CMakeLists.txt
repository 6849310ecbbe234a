add_library(cp_remas_case STATIC case.c data_set.c reference.c)
target_link_libraries(cp_remas_case PUBLIC cp_support PkgConfig::cmocka)

foreach(topic file notes rough_bases)
  cp_add_test(remas_${topic} test_${topic}.c LIBRARIES cp_remas_case)
endforeach()

# One program checks either back end against the reference.
cp_add_test(remas_path test_path.c LIBRARIES cp_remas_case)
cp_add_test_command(remas_path_cuda test_remas_path gpu)
