cp_folder_sources(sources)
add_library(cp_score OBJECT ${sources})
