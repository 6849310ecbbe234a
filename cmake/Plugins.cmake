# cp_add_plugin(NAME USER SOURCE... LIBRARIES LIBRARY...): builds libcollaparte-NAME.so, which the
# library USER loads with cp_plugin_find().
function(cp_add_plugin name user)
  cmake_parse_arguments(PARSE_ARGV 2 plugin "" "" LIBRARIES)
  add_library(collaparte-${name} MODULE ${plugin_UNPARSED_ARGUMENTS})
  target_link_libraries(collaparte-${name} PRIVATE ${plugin_LIBRARIES} m)
  # One that only passes calls on would not name libc, which Debian asks of every library.
  target_link_options(collaparte-${name} PRIVATE LINKER:--push-state,--no-as-needed,-lc,--pop-state)
  if(NOT COLLAPARTE_SANITIZE) # Clang leaves a sanitizer's symbols to the program
    target_link_options(collaparte-${name} PRIVATE LINKER:--no-undefined)
  endif()
  add_dependencies(${user} collaparte-${name})
  install(TARGETS collaparte-${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/collaparte)
endfunction()
