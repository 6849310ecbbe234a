# What `cmake --install` installs.

install(TARGETS collaparte collaparte-bench libcollaparte)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/collaparte TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/collaparte)
