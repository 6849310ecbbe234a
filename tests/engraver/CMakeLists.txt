add_executable(engrave engrave.c)
target_link_libraries(engrave PRIVATE cp_remote libcollaparte)
set_target_properties(engrave PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The sanitizers have nothing to say of Python.
if(NOT COLLAPARTE_SANITIZE)
  cp_add_test_command(engraver python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_engraver.py
                      $<TARGET_FILE:engrave>)
endif()
