foreach(topic limits outputs recordings text)
  cp_add_test(inputs_${topic} test_${topic}.c LIBRARIES cp_run cp_midi_bytes)
endforeach()
target_link_libraries(test_inputs_outputs PRIVATE cp_remas_case)
