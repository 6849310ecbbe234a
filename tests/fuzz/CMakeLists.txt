add_library(cp_fuzz STATIC evening.c fuzz.c mutate.c)
target_link_libraries(cp_fuzz PUBLIC cp_cli cp_internal PkgConfig::cmocka)
target_compile_definitions(cp_fuzz PRIVATE CP_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")

# scripts/fuzz builds with libFuzzer. Anywhere else, main.c gives each target a quick seeded run.
string(REGEX MATCH fuzzer has_libfuzzer "${COLLAPARTE_SANITIZE}")
add_library(cp_fuzz_driver OBJECT $<IF:$<BOOL:${has_libfuzzer}>,libfuzzer.c,main.c>)
if(has_libfuzzer)
  # Clang leaves the sanitizers' symbols to the program, so a plugin must be allowed to lack them.
  set_property(TARGET collaparte-cairo collaparte-fits PROPERTY LINK_OPTIONS "")
  # It also faults NULL + 0, the end of an empty list, which GCC and later C define.
  target_compile_options(cp_follow PRIVATE -fno-sanitize=pointer-overflow)
endif()

set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
cp_add_test_command(fuzz_seeds python3 ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py ${seeds})
set_tests_properties(fuzz_seeds PROPERTIES FIXTURES_SETUP fuzz_seeds)

# cp_add_fuzz(NAME SOURCE RUNS)
function(cp_add_fuzz name source n_runs)
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE cp_fuzz_driver cp_fuzz)
  target_link_options(fuzz_${name} PRIVATE $<$<BOOL:${has_libfuzzer}>:-fsanitize=fuzzer>)
  cp_add_test_command(fuzz_${name} fuzz_${name} ${n_runs} ${seeds}/${name})
  set_tests_properties(fuzz_${name} PROPERTIES FIXTURES_REQUIRED fuzz_seeds)
endfunction()

cp_add_fuzz(midi fuzz_score.c 1000)
cp_add_fuzz(musicxml fuzz_score.c 500)
cp_add_fuzz(mxl fuzz_score.c 500)
cp_add_fuzz(remas fuzz_remas.c 200)
cp_add_fuzz(cues fuzz_cues.c 1000)
cp_add_fuzz(settings fuzz_settings.c 500)
cp_add_fuzz(pair_list fuzz_pair_list.c 500)
cp_add_fuzz(journal fuzz_journal.c 100)
cp_add_fuzz(npy fuzz_array.c 2000)
cp_add_fuzz(haar fuzz_array.c 2000)
cp_add_fuzz(osc_control fuzz_osc_control.c 5000)
