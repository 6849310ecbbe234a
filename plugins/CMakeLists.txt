add_library(cp_plugins STATIC loaded.c)
target_link_libraries(cp_plugins PUBLIC cp_remote libcollaparte)

# cp_add_host(TARGET FOLDER BINARY SOURCE... FILES FILE...): a module and the files beside it, in
# FOLDER of both the build and lib/.
function(cp_add_host target folder binary)
  cmake_parse_arguments(PARSE_ARGV 3 host "" "" FILES)
  add_library(${target} MODULE ${host_UNPARSED_ARGUMENTS})
  target_link_libraries(${target} PRIVATE cp_plugins)
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  file(RELATIVE_PATH to_build /${folder} /)
  file(RELATIVE_PATH to_lib ${CMAKE_INSTALL_PREFIX}/lib/${folder} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(
    ${target}
    PROPERTIES PREFIX ""
               OUTPUT_NAME ${binary}
               SUFFIX ""
               LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder}
               INSTALL_RPATH "$ORIGIN/${to_lib};$ORIGIN/${to_build}")
  foreach(file ${host_FILES})
    cmake_path(GET file FILENAME name)
    configure_file(${file} ${PROJECT_BINARY_DIR}/${folder}/${name} COPYONLY)
  endforeach()
  install(TARGETS ${target} LIBRARY DESTINATION lib/${folder})
  install(FILES ${host_FILES} DESTINATION lib/${folder})
endfunction()

# Each is built if what it needs is there.
pkg_check_modules(lv2 IMPORTED_TARGET lv2>=1.18)
if(lv2_FOUND)
  cp_add_host(lv2-plugin lv2/collaparte.lv2 collaparte.so lv2/plugin.c lv2/run.c
              FILES lv2/manifest.ttl lv2/collaparte.ttl)
  target_link_libraries(lv2-plugin PRIVATE PkgConfig::lv2)
endif()

find_path(pd_headers m_pd.h PATH_SUFFIXES pd)
find_program(sox sox)
if(NOT pd_headers OR NOT sox)
  return()
endif()
set(pd_folder pd/extra/collaparte~)
cp_add_host(pd-external ${pd_folder} collaparte~.pd_linux pd/external.c pd/report.c
            FILES pd/collaparte~-help.pd ${PROJECT_SOURCE_DIR}/examples/minuet.mid)
target_include_directories(pd-external SYSTEM PRIVATE ${pd_headers})

# The help patch plays the example, and Pd reads no Ogg.
set(example ${PROJECT_SOURCE_DIR}/examples/minuet.ogg)
set(take ${PROJECT_BINARY_DIR}/${pd_folder}/minuet.wav)
add_custom_command(OUTPUT ${take} COMMAND ${sox} -R ${example} -r 48000 -c 1 ${take} DEPENDS ${example})
target_sources(pd-external PRIVATE ${take})
install(FILES ${take} DESTINATION lib/${pd_folder})
