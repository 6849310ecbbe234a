cp_folder_sources(sources)
file(GLOB musicxml_sources CONFIGURE_DEPENDS musicxml/*.c)
add_library(cp_score OBJECT ${sources} ${musicxml_sources})
target_link_libraries(cp_score PUBLIC PkgConfig::expat PkgConfig::minizip)
