add_library(cp_midi_bytes STATIC midi_bytes.c)
target_link_libraries(cp_midi_bytes PUBLIC cp_internal PkgConfig::cmocka)

foreach(name bars midi parts properties refusals)
  cp_add_test(score_${name} test_${name}.c LIBRARIES cp_midi_bytes)
endforeach()

# Until sketch.c names the fields of its CpNote.
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL set_source_files_properties tests/support/sketch.c
               DIRECTORY tests/support bench PROPERTIES COMPILE_OPTIONS -Wno-error=missing-field-initializers)
