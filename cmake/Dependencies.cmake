# The libraries that the project links, as imported targets such as PkgConfig::sndfile.

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

foreach(package cairo cfitsio expat fftw3f inih jack liblo libpng minizip sndfile speexdsp)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()
if(COLLAPARTE_TESTS)
  foreach(package cmocka fluidsynth)
    pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
  endforeach()
endif()
