cmake_minimum_required(VERSION 3.22)
project(Follow LANGUAGES C)

if(COLLAPARTE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Collaparte GIT_REPOSITORY ${COLLAPARTE_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Collaparte)
elseif(NOT TARGET Collaparte::collaparte)
  find_package(Collaparte 0.1 REQUIRED)
endif()

add_executable(follow follow.c)
target_link_libraries(follow PRIVATE Collaparte::collaparte)
