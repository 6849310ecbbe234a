foreach(topic channels limits outputs recordings text)
  cp_add_test(inputs_${topic} test_${topic}.c LIBRARIES cp_offline cp_midi_bytes cp_remas_case cp_run
              cp_support)
endforeach()
