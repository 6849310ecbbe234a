file(GLOB live_sources CONFIGURE_DEPENDS live*.c status_line*.c)
add_library(cp_cli STATIC commands.c devices.c following.c help.c option_table.c options.c
                          progress.c replay.c score.c ${live_sources})
target_link_libraries(cp_cli PUBLIC ${program_parts})

add_executable(collaparte main.c)
target_compile_definitions(collaparte PRIVATE CP_VERSION="${PROJECT_VERSION}")
target_link_libraries(collaparte PRIVATE cp_cli libcollaparte)
set_target_properties(collaparte PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
