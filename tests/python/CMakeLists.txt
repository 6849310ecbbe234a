# It builds a wheel of its own, which no sanitizer would see.
if(NOT COLLAPARTE_SANITIZE)
  cp_add_test_command(python ${CMAKE_CURRENT_SOURCE_DIR}/installed ${PROJECT_BINARY_DIR}/collaparte)
  set_tests_properties(python PROPERTIES TIMEOUT 600 COST 600) # The longest, so it starts first
endif()
