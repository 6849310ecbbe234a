cp_tool_sources(tool_sources . c)
list(FILTER tool_sources EXCLUDE REGEX "/spectrogram_cairo[^/]*$")
add_library(cp_offline STATIC ${tool_sources} cost.c csv_paths.c position_csv.c replay.c)
target_link_libraries(cp_offline PUBLIC cp_io)

# cairo brings X11 with it, so the code that draws is a plugin: see io/plugin.h.
file(GLOB cairo_sources CONFIGURE_DEPENDS spectrogram_cairo*.c)
cp_add_plugin(cairo cp_offline ${cairo_sources} LIBRARIES PkgConfig::cairo)
