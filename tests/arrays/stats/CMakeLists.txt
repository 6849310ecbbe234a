# Each program checks either back end against the definition.
foreach(topic definition pitfalls)
  cp_add_test(stats_${topic} test_${topic}.c case.c)
  cp_add_test_command(stats_${topic}_cuda test_stats_${topic} gpu)
endforeach()

cp_add_test(stats_command test_command.c LIBRARIES cp_io cp_run)

if(COLLAPARTE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  cp_add_test(stats_resident_cuda test_resident.c case.c LIBRARIES CUDA::cudart_static)
endif()
