add_library(cp_midi_bytes STATIC midi_bytes.c)
target_link_libraries(cp_midi_bytes PUBLIC cp_internal PkgConfig::cmocka)

foreach(name bars midi parts properties refusals)
  cp_add_test(score_${name} test_${name}.c LIBRARIES cp_midi_bytes)
endforeach()

add_library(cp_musicxml_text STATIC musicxml_text.c)
target_link_libraries(cp_musicxml_text PUBLIC cp_internal PkgConfig::cmocka)

foreach(name musicxml musicxml_files musicxml_repeats notation words places performance)
  cp_add_test(score_${name} test_${name}.c LIBRARIES cp_musicxml_text PkgConfig::minizip)
endforeach()
cp_add_test(score_folders test_folders.c LIBRARIES cp_midi_bytes cp_io)
