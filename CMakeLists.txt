cmake_minimum_required(VERSION 3.22)
project(
  Collaparte
  VERSION 0.1.0
  DESCRIPTION "A score follower for JACK"
  LANGUAGES C)

include(CMakeDependentOption)
include(GNUInstallDirs)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
endif()

option(COLLAPARTE_PROGRAM "Build the program as well as the library" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(COLLAPARTE_TESTS "Build the tests" ON COLLAPARTE_PROGRAM OFF)
option(COLLAPARTE_WERROR "Treat compiler warnings as errors" OFF)
set(COLLAPARTE_SANITIZE "" CACHE STRING "Sanitizers for the C code, such as address,undefined")

include(cmake/Cuda.cmake)
include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Plugins.cmake)

# The CUDA module is loaded from the folder that holds libcollaparte, in the build tree too.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Programs find libraries and plugins relative to themselves, so a prefix can be moved. The build
# tree has the same search path: CMake would pad another with an empty entry, which the loader
# takes for the current folder.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/collaparte" "$ORIGIN/${bin_to_lib}"
                        "$ORIGIN/${bin_to_lib}/collaparte")
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

# cp_folder_sources(VARIABLE [REGEX]): lists the C files in and below this folder, less those that match.
function(cp_folder_sources variable)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
  if(ARGN)
    list(FILTER sources EXCLUDE REGEX ${ARGN})
  endif()
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# cp_add_subdirectories(): adds each folder in this one that has a CMakeLists.txt.
function(cp_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# libcollaparte. Each folder makes an OBJECT library, which the tests link too.
add_subdirectory(base)
add_subdirectory(score)
add_subdirectory(gpu)
add_subdirectory(follow)
add_subdirectory(conduct)
add_subdirectory(render)
add_subdirectory(engine)
set(library_parts cp_base cp_score cp_gpu cp_follow cp_conduct cp_render cp_engine)
add_library(libcollaparte SHARED)
add_library(Collaparte::collaparte ALIAS libcollaparte)
target_link_libraries(libcollaparte PRIVATE ${library_parts} m)
target_include_directories(libcollaparte
                           INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(
  libcollaparte
  PROPERTIES OUTPUT_NAME collaparte
             EXPORT_NAME collaparte
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR})
add_dependencies(libcollaparte sound_plugins)
if(COLLAPARTE_CUDA)
  add_dependencies(libcollaparte collaparte-cuda) # So that building any one program builds it too
endif()

# The program. Each folder makes a STATIC library that sees only libcollaparte's public API.
if(COLLAPARTE_PROGRAM)
  add_subdirectory(io)
  add_subdirectory(remote)
  add_subdirectory(jack_client)
  add_subdirectory(offline)
  add_subdirectory(cli)
  add_subdirectory(plugins)
  if(COLLAPARTE_TESTS)
    enable_testing()
    add_subdirectory(tests)
  endif()
  add_subdirectory(bench)
  add_subdirectory(training/fitter)
  add_subdirectory(examples/library)
  set_target_properties(follow PROPERTIES INSTALL_RPATH ${PROJECT_BINARY_DIR})
endif()

if(COLLAPARTE_PROGRAM OR SKBUILD) # The latter is pip's build
  add_subdirectory(python python-package)
endif()
add_subdirectory(packaging)
