# libcollaparte again, as an archive, in which tests also reach what the library does not export.
add_library(cp_internal STATIC)
target_link_libraries(cp_internal PUBLIC ${library_parts} m)

# Checking each access of the network would make all following many times slower. Its
# sizes do not depend on the input, so only the test "pitch_net" has it checked, in a copy of its own.
set(net_sources ${PROJECT_SOURCE_DIR}/gpu/pitch_net/network_cpu.c
                ${PROJECT_SOURCE_DIR}/gpu/pitch_net/product_cpu.c)
if(COLLAPARTE_SANITIZE)
  set_property(SOURCE ${net_sources} TARGET_DIRECTORY cp_gpu APPEND
               PROPERTY COMPILE_OPTIONS -fno-sanitize=all)
endif()

# cp_add_test_command(NAME COMMAND...): registers a test. Exit status 77 means skipped.
function(cp_add_test_command name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

# cp_add_test(NAME SOURCE... [LIBRARIES LIBRARY...]): builds the cmocka program test_NAME and
# registers it. Its code sees the paths CP_PROGRAM (the built collaparte) and CP_SOURCE_DIR.
function(cp_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" LIBRARIES)
  add_executable(test_${name} ${test_UNPARSED_ARGUMENTS})
  target_link_libraries(test_${name} PRIVATE ${test_LIBRARIES} cp_internal PkgConfig::cmocka)
  target_compile_definitions(test_${name} PRIVATE CP_PROGRAM="${PROJECT_BINARY_DIR}/collaparte"
                                                  CP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Beside the CUDA module, which is looked for next to the code that loads it.
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  cp_add_test_command(${name} test_${name})
endfunction()

cp_add_subdirectories()
if(COLLAPARTE_SANITIZE)
  target_sources(test_pitch_net PRIVATE ${net_sources})
endif()
