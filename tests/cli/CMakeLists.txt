add_library(cp_run STATIC run.c)
target_link_libraries(cp_run PUBLIC PkgConfig::cmocka)
target_compile_definitions(cp_run PRIVATE CP_PROGRAM="$<TARGET_FILE:collaparte>")
add_dependencies(cp_run collaparte)

cp_add_test(cli_options test_options.c LIBRARIES cp_cli)
cp_add_test(cli_program test_program.c LIBRARIES cp_run cp_midi_bytes)
cp_add_test(cli_replay test_replay.c LIBRARIES cp_run cp_support)
