# The Python package's one shared object: libcollaparte, and the parts of io/ that give it the
# program's results. Outside pip's build they are only compiled, for the checks.
set(shared_sources arrays/checks.c arrays/signal_scale.c audio/mixdown.c cost.c device_name.c
                   engine_setup.c takes/played_notes.c)
list(TRANSFORM shared_sources PREPEND ${PROJECT_SOURCE_DIR}/io/)
add_library(cp_python OBJECT native.c ${shared_sources})
set_target_properties(cp_python PROPERTIES C_VISIBILITY_PRESET default)
if(NOT SKBUILD)
  return()
endif()

add_library(collaparte-python MODULE)
target_link_libraries(collaparte-python PRIVATE cp_python ${library_parts} m)
target_link_options(collaparte-python PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic)
install(TARGETS collaparte-python LIBRARY DESTINATION collaparte COMPONENT python)
if(COLLAPARTE_CUDA)
  add_dependencies(collaparte-python collaparte-cuda)
  install(TARGETS collaparte-cuda LIBRARY DESTINATION collaparte COMPONENT python)
endif()

# Python reads every struct's layout from the headers themselves.
find_package(Python REQUIRED COMPONENTS Interpreter)
set(declarations ${CMAKE_CURRENT_BINARY_DIR}/_declarations.py)
add_custom_target(declarations Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/declare.py
                               ${CMAKE_C_COMPILER} ${declarations} VERBATIM)
add_dependencies(collaparte-python declarations)
install(FILES ${declarations} DESTINATION collaparte COMPONENT python)
