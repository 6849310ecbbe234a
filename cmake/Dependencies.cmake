# The libraries that the project links, as imported targets such as PkgConfig::sndfile.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

set(packages expat fftw3f minizip speexdsp)
if(COLLAPARTE_PROGRAM)
  list(APPEND packages cairo cfitsio inih jack jansson liblo libmicrohttpd libpng libqrencode)
endif()
if(COLLAPARTE_TESTS)
  list(APPEND packages cmocka fluidsynth)
endif()
foreach(package ${packages})
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()
if(COLLAPARTE_PROGRAM)
  pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile>=1.0.31)
  # Of FFmpeg 4.4
  pkg_check_modules(ffmpeg REQUIRED IMPORTED_TARGET libavformat>=58.76 libavcodec libavutil
                    libswresample)
endif()
