cp_folder_sources(sources "/main[.]c$")
add_library(cp_cli STATIC ${sources})
target_link_libraries(cp_cli PUBLIC cp_jack_client cp_offline cp_io PRIVATE PkgConfig::inih
                                                                     PkgConfig::libqrencode)

add_executable(collaparte main.c)
target_compile_definitions(collaparte PRIVATE CP_VERSION="${PROJECT_VERSION}")
target_link_libraries(collaparte PRIVATE cp_cli libcollaparte)
set_target_properties(collaparte PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
