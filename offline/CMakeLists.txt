add_library(cp_offline STATIC cost.c csv_paths.c position_csv.c replay.c)
target_link_libraries(cp_offline PUBLIC cp_io)
