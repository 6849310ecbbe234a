# Selenium is Debian's, so this takes Debian's Python.
cp_add_test_command(report /usr/bin/python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_report.py)
set(helpers ${PROJECT_SOURCE_DIR}/tests/engraver:${PROJECT_SOURCE_DIR}/tests/web)
set_tests_properties(report PROPERTIES ENVIRONMENT
                                       "COLLAPARTE=$<TARGET_FILE:collaparte>;PYTHONPATH=${helpers}")
