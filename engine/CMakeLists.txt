cp_folder_sources(sources)
add_library(cp_engine OBJECT ${sources})
target_link_libraries(cp_engine PUBLIC Threads::Threads m)
