# The page's files become the strings of cp_page_files.
file(GLOB files CONFIGURE_DEPENDS page/* ../engraver/engraving.*)
foreach(file ${files})
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER cp_page_${name} symbol)
  string(APPEND texts "CP_EMBED(${symbol}, \"${file}\");\n")
  string(APPEND entries "    {\"/${name}\", ${symbol}},\n")
endforeach()
set(source ${CMAKE_CURRENT_BINARY_DIR}/files.c)
configure_file(files.c.in ${source} @ONLY)
set_source_files_properties(${source} TARGET_DIRECTORY cp_remote PROPERTIES OBJECT_DEPENDS
                                                                            "${files}")
target_sources(cp_remote PRIVATE ${source})

cp_add_plugin(http cp_remote http_plugin.c LIBRARIES PkgConfig::libmicrohttpd)
