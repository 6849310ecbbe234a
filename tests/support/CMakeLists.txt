# Synthetic scores and performances. Link it with: cp_add_test(... LIBRARIES cp_support)
add_library(cp_support STATIC performance.c sketch.c sound.c)
target_link_libraries(cp_support PUBLIC cp_internal PkgConfig::sndfile m)

add_executable(make-example make_example.c)
target_link_libraries(make-example PRIVATE cp_support)
set_target_properties(make-example PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
