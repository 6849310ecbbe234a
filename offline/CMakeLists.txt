cp_folder_sources(sources "_cairo[.]c$")
add_library(cp_offline STATIC ${sources})
target_link_libraries(cp_offline PUBLIC cp_remote PkgConfig::speexdsp resolv)

set(page ${CMAKE_CURRENT_SOURCE_DIR}/exports/report/page)
file(GLOB page_files ${page}/*)
set_source_files_properties(exports/report/report.c PROPERTIES OBJECT_DEPENDS "${page_files}"
                            COMPILE_DEFINITIONS CP_REPORT_PAGE="${page}")

# So that their loops over a million cells are vectorised.
set_source_files_properties(arrays/spectrogram_cairo.c arrays/spectrogram_picture.c
                            PROPERTIES COMPILE_OPTIONS -fno-trapping-math)

# cairo brings X11 with it, so the code that draws is a plugin: see base/plugin.h.
file(GLOB_RECURSE cairo_sources CONFIGURE_DEPENDS *_cairo.c)
cp_add_plugin(cairo cp_offline ${cairo_sources} LIBRARIES PkgConfig::cairo PkgConfig::libpng)
