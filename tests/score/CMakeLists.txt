add_library(cp_midi_bytes STATIC midi_bytes.c)
target_link_libraries(cp_midi_bytes PUBLIC cp_internal PkgConfig::cmocka)

foreach(name bars midi parts properties refusals)
  cp_add_test(score_${name} test_${name}.c LIBRARIES cp_midi_bytes)
endforeach()
