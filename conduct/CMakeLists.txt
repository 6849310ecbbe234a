cp_folder_sources(sources)
add_library(cp_conduct OBJECT ${sources})
target_link_libraries(cp_conduct PUBLIC m)
