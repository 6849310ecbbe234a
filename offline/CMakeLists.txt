add_library(cp_offline STATIC position_csv.c replay.c)
target_link_libraries(cp_offline PUBLIC cp_io)
