cp_add_test_command(docs python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/test_links.py)
