# The libraries that the project links, as imported targets such as PkgConfig::sndfile.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

foreach(package fftw3f jack liblo sndfile speexdsp)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()
if(COLLAPARTE_TESTS)
  pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
endif()
