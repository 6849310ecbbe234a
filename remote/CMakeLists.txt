cp_folder_sources(sources)
add_library(cp_remote STATIC ${sources})
target_link_libraries(cp_remote PUBLIC cp_io PkgConfig::liblo)
