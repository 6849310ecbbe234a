cp_add_subdirectories()
