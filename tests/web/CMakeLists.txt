cp_add_test(stand test_stand.c LIBRARIES cp_remote)
set_tests_properties(stand PROPERTIES LABELS threads)

set(environment COLLAPARTE=$<TARGET_FILE:collaparte> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/engraver)
cp_add_test_command(web_server python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_server.py)
set_tests_properties(web_server PROPERTIES ENVIRONMENT "${environment}")

# Selenium is Debian's, so this takes Debian's Python. Under the sanitizers, web_server has the same C.
if(NOT COLLAPARTE_SANITIZE)
  cp_add_test_command(web_page /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_page.py)
  set_tests_properties(web_page PROPERTIES ENVIRONMENT "${environment}" PROCESSORS 2 COST 50)
endif()
