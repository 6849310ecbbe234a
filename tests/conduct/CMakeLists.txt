cp_add_test(clock test_clock.c)
cp_add_test(conductor test_conductor.c rehearsal.c LIBRARIES cp_support)
cp_add_test(conductor_by_ear test_by_ear.c rehearsal.c LIBRARIES cp_support)
cp_add_test(conductor_repertoire test_repertoire.c LIBRARIES cp_support)

add_library(cp_duet STATIC duet.c recital.c room.c)
target_link_libraries(cp_duet PUBLIC cp_support PkgConfig::cmocka PkgConfig::fluidsynth)
cp_add_test(accompanist test_accompanist.c LIBRARIES cp_duet)
cp_add_test(interludes test_interludes.c rehearsal.c LIBRARIES cp_duet)
cp_add_test(timing test_timing.c rehearsal.c LIBRARIES cp_duet)
cp_add_test(joining test_joining.c LIBRARIES cp_duet)
cp_add_test(leak test_leak.c LIBRARIES cp_duet)
cp_add_test(cuda_leak test_cuda_leak.c LIBRARIES cp_support)

add_executable(leak-survey leak_survey.c)
target_link_libraries(leak-survey PRIVATE cp_duet)
set_target_properties(leak-survey PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

cp_add_subdirectories()
