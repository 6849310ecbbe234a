cp_tool_sources(tool_sources . c)
add_library(
  cp_cli STATIC
  ${tool_sources}
  archive.c
  commands.c
  devices.c
  following.c
  help.c
  interrupt.c
  live.c
  message.c
  option_table.c
  options.c
  progress.c
  replay.c
  score.c
  status_line.c)
target_link_libraries(cp_cli PUBLIC cp_jack_client cp_offline cp_io)

add_executable(collaparte main.c)
target_compile_definitions(collaparte PRIVATE CP_VERSION="${PROJECT_VERSION}")
target_link_libraries(collaparte PRIVATE cp_cli libcollaparte)
set_target_properties(collaparte PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
