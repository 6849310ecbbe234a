file(GLOB conductor_sources CONFIGURE_DEPENDS clock*.c conductor*.c)
set(remas_sources remas_chords.c remas_harmonic.c remas_method.c remas_reading.c remas_start.c
                  remas_tempo.c)
add_library(cp_follow OBJECT ${conductor_sources} ${remas_sources} entries.c events.c follower.c
                             intake.c lattice_method.c reading.c)
target_link_libraries(cp_follow PUBLIC PkgConfig::speexdsp m)
set_source_files_properties(intake.c PROPERTIES COMPILE_OPTIONS "-fopenmp-simd;-fno-trapping-math")
