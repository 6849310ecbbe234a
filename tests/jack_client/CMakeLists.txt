add_library(cp_rig STATIC listener.c rig.c server.c)
target_link_libraries(cp_rig PUBLIC cp_jack_client cp_internal)
target_compile_definitions(cp_rig
                           PRIVATE CP_PIPEWIRE_SETTINGS="${CMAKE_CURRENT_SOURCE_DIR}/pipewire")

add_executable(live-rig rig_main.c)
target_link_libraries(live-rig PRIVATE cp_rig)
set_target_properties(live-rig PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# What the tests run or preload lies in this folder of the build.
set(tools ${CMAKE_CURRENT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${tools})
add_subdirectory(preload)

add_executable(rule_breaker rule_breaker.c)
target_link_libraries(rule_breaker PRIVATE cp_rig)

# The tests run a copy of the program, since the library looks for the CUDA module beside itself.
add_custom_target(
  program_copy COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:collaparte>
                       $<TARGET_SONAME_FILE:libcollaparte> $<TARGET_FILE:collaparte-fluidsynth>
                       $<TARGET_FILE:collaparte-rubberband> ${tools})

add_library(stand_in_gpu MODULE stand_in_gpu.c)
target_link_libraries(stand_in_gpu PRIVATE cp_internal)
set_target_properties(stand_in_gpu PROPERTIES OUTPUT_NAME collaparte-cuda)

add_library(cp_fixture STATIC hydrogen.c fixture.c take.c)
target_link_libraries(cp_fixture PUBLIC cp_rig cp_remote cp_run cp_support)
target_compile_definitions(cp_fixture PUBLIC CP_TOOLS="${tools}")
add_dependencies(cp_fixture fault_injector rule_breaker program_copy realtime_checker stand_in_gpu)

# Each has a server of its own and mostly waits for its clock, so they can run side by side.
cp_add_test(live test_live.c LIBRARIES cp_fixture)
foreach(topic accompany control cycles keys link midi osc pipewire record rules server stalls transport)
  cp_add_test(live_${topic} test_${topic}.c LIBRARIES cp_fixture)
endforeach()

set_tests_properties(
  live_osc live_record live_server live_stalls
  PROPERTIES LABELS threads ENVIRONMENT
             "TSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/races.supp'")

# The longest start first, so that all end together.
set_tests_properties(live live_cycles live_server live_stalls PROPERTIES COST 40)
