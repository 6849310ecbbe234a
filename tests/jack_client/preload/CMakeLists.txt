# These run before a sanitizer has started, so they are built without one. They need tail
# calls, since LeakSanitizer knows what the loader allocates by who called.
set_directory_properties(PROPERTIES LINK_OPTIONS "")
foreach(name fault_injector realtime_checker stopwatch)
  add_library(${name} MODULE ${name}.c)
  target_compile_options(${name} PRIVATE -fno-sanitize=all -O2)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
  target_include_directories(${name} PRIVATE ${jack_INCLUDE_DIRS})
endforeach()
