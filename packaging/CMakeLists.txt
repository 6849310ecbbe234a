# What `cmake --install` installs, and the two Debian packages that `cpack` makes of it. The CUDA
# module is in the component "cuda", and all else in the default one.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Collaparte)
install(TARGETS libcollaparte EXPORT Collaparte INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/collaparte TYPE INCLUDE)
install(EXPORT Collaparte FILE CollaparteConfig.cmake NAMESPACE Collaparte::
        DESTINATION ${package_folder})
write_basic_package_version_file(CollaparteConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/CollaparteConfigVersion.cmake
        DESTINATION ${package_folder})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(collaparte.pc.in collaparte.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/collaparte.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(COLLAPARTE_CUDA)
  install(TARGETS collaparte-cuda LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} COMPONENT cuda)
endif()
if(NOT COLLAPARTE_PROGRAM)
  return()
endif()

set(doc_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/collaparte)
install(TARGETS collaparte collaparte-bench)
install(FILES collaparte-bench.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
              ${PROJECT_SOURCE_DIR}/LICENSE copyright
        DESTINATION ${doc_folder})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples
        DESTINATION ${doc_folder})

# The manual page and the completions are written from the program's own table of options.
cp_folder_sources(sources)
add_executable(describe ${sources})
target_compile_definitions(describe PRIVATE CP_VERSION="${PROJECT_VERSION}")
target_link_libraries(describe PRIVATE cp_cli libcollaparte)
set_target_properties(describe PROPERTIES INSTALL_RPATH ${PROJECT_BINARY_DIR})

function(cp_describe format name folder)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${file} COMMAND describe ${format} > ${file} DEPENDS describe)
  add_custom_target(describe-${format} ALL DEPENDS ${file})
  install(FILES ${file} DESTINATION ${folder})
endfunction()
cp_describe(man collaparte.1 ${CMAKE_INSTALL_MANDIR}/man1)
cp_describe(bash collaparte ${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions)
cp_describe(zsh _collaparte ${CMAKE_INSTALL_DATAROOTDIR}/zsh/vendor-completions)

if(PROJECT_IS_TOP_LEVEL)
  include(Debian.cmake)
endif()
