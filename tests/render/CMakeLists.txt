foreach(topic backing synth)
  cp_add_test(${topic} test_${topic}.c LIBRARIES cp_support)
  add_dependencies(test_${topic} sound_plugins)
endforeach()
