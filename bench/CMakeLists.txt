# collaparte-bench sees only the public API, and makes its music with the tests' synthesiser.
set(support ${PROJECT_SOURCE_DIR}/tests/support)
file(GLOB sources CONFIGURE_DEPENDS speed/*.c)
add_executable(collaparte-bench ${sources} ${support}/performance.c ${support}/sketch.c
                                ${support}/sound.c ${PROJECT_SOURCE_DIR}/tests/follow/remas/data_set.c)
target_link_libraries(collaparte-bench PRIVATE libcollaparte PkgConfig::sndfile
                                               Threads::Threads m)
set_target_properties(collaparte-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(COLLAPARTE_CUDA)
  # The static runtime looks for the driver only when called, so the program starts without one.
  file(GLOB kernels CONFIGURE_DEPENDS speed/*.cu)
  target_sources(collaparte-bench PRIVATE ${kernels})
  target_compile_definitions(collaparte-bench PRIVATE CP_BENCH_CUDA)
  set_target_properties(collaparte-bench PROPERTIES CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY Static)
endif()

if(COLLAPARTE_TESTS)
  foreach(topic speed repertoire)
    cp_add_test_command(bench_${topic} python3 -B ${PROJECT_SOURCE_DIR}/tests/bench/test_${topic}.py)
    set_tests_properties(
      bench_${topic}
      PROPERTIES ENVIRONMENT
                 "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR};BENCH=$<TARGET_FILE:collaparte-bench>")
  endforeach()
endif()
