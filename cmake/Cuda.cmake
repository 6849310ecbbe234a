# Whether the CUDA back end is built, and for which cards.

include(CheckLanguage)

if(NOT DEFINED COLLAPARTE_CUDA)
  check_language(CUDA)
endif()
set(has_nvcc OFF)
if(CMAKE_CUDA_COMPILER)
  set(has_nvcc ON)
endif()
option(COLLAPARTE_CUDA "Build the CUDA back end (by default, if nvcc is found)" ${has_nvcc})
if(NOT COLLAPARTE_CUDA)
  return()
endif()

set(chosen_architectures ${CMAKE_CUDA_ARCHITECTURES} $ENV{CUDAARCHS})
enable_language(CUDA)
if(NOT chosen_architectures)
  # Turing, Ampere with Ada, Hopper, and the two Blackwells. For any other card, the driver compiles
  # the PTX that goes with an entry not marked real.
  set(architectures 75 80-real 90)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.8)
    list(APPEND architectures 100-real 120-real)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} CACHE STRING "CUDA architectures" FORCE)
endif()
add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--threads=0>)
