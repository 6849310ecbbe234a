cp_folder_sources(sources)
add_library(cp_base OBJECT ${sources})
target_link_libraries(cp_base PUBLIC Threads::Threads)
