add_library(cp_rig STATIC listener.c rig.c)
target_link_libraries(cp_rig PUBLIC cp_jack_client)

add_executable(live-rig rig_main.c)
target_link_libraries(live-rig PRIVATE cp_rig)
set_target_properties(live-rig PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(cp_show STATIC hydrogen.c show.c)
target_link_libraries(cp_show PUBLIC cp_rig cp_run cp_support)

cp_add_test(queues test_queues.c LIBRARIES cp_jack_client cp_io cp_support)
cp_add_test(osc test_osc.c LIBRARIES cp_io)

# Each has a server of its own and mostly waits for its clock, so they can run side by side.
cp_add_test(live test_live.c LIBRARIES cp_show)
foreach(topic accompany control keys record transport)
  cp_add_test(live_${topic} test_${topic}.c LIBRARIES cp_show)
endforeach()
