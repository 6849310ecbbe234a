cp_folder_sources(sources)
add_library(cp_jack_client STATIC ${sources})
target_link_libraries(cp_jack_client PUBLIC cp_io PkgConfig::jack Threads::Threads m
                      PRIVATE PkgConfig::speexdsp)
