# The installed programs find their library relative to themselves, so the prefix can be moved.

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(collaparte collaparte-bench PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

install(TARGETS collaparte collaparte-bench libcollaparte)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/collaparte TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/collaparte)
