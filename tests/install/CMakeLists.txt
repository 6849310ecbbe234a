cp_add_test_command(install ${CMAKE_CURRENT_SOURCE_DIR}/moved-prefix ${PROJECT_BINARY_DIR}
                    ${CMAKE_INSTALL_PREFIX} ${CMAKE_C_COMPILER})
