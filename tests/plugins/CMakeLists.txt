pkg_check_modules(lilv REQUIRED IMPORTED_TARGET lilv-0)
set(lv2_path ${PROJECT_BINARY_DIR}/lv2)

# It links no part of the library, so that closing the plugin really unloads that.
add_executable(test_lv2 lv2_host.c test_lv2.c)
target_link_libraries(test_lv2 PRIVATE PkgConfig::cmocka PkgConfig::lilv PkgConfig::sndfile m)
target_compile_definitions(test_lv2 PRIVATE CP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(test_lv2 lv2-plugin realtime_checker)
cp_add_test_command(lv2 test_lv2)
set_tests_properties(lv2 PROPERTIES ENVIRONMENT LV2_PATH=${lv2_path})
if(COLLAPARTE_SANITIZE) # Other people's programs cannot load a sanitizer's library late
  # A sanitizer's dlopen() does not search the library's own folder.
  set_property(TEST lv2 APPEND PROPERTY ENVIRONMENT LD_LIBRARY_PATH=${PROJECT_BINARY_DIR})
  # FFTW's planner belongs to the whole process, so no plugin may free it.
  target_link_options(test_lv2 PRIVATE LINKER:--no-as-needed)
  target_link_libraries(test_lv2 PRIVATE PkgConfig::fftw3f)
  return()
endif()

set_property(TEST lv2 APPEND PROPERTY ENVIRONMENT LD_PRELOAD=$<TARGET_FILE:realtime_checker>)
set_tests_properties(lv2 PROPERTIES PASS_REGULAR_EXPRESSION "no foul in [1-9]"
                                    FAIL_REGULAR_EXPRESSION "FAILED")

add_executable(lv2-speed lv2_host.c lv2_speed.c)
target_link_libraries(lv2-speed PRIVATE PkgConfig::lilv m)

cp_add_test(lv2_jalv test_jalv.c LIBRARIES cp_fixture)
set_tests_properties(lv2_jalv PROPERTIES ENVIRONMENT LV2_PATH=${lv2_path})
cp_add_test_command(lv2_valid ${CMAKE_CURRENT_SOURCE_DIR}/lv2-valid ${lv2_path}/collaparte.lv2)
cp_add_test_command(pd python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_pd.py)
set_tests_properties(pd PROPERTIES ENVIRONMENT PD_EXTRA=${PROJECT_BINARY_DIR}/pd/extra)
