cp_folder_sources(sources)
add_library(cp_score OBJECT ${sources})
target_link_libraries(cp_score PUBLIC PkgConfig::expat PkgConfig::minizip)
