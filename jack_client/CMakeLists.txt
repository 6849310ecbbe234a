add_library(
  cp_jack_client STATIC
  capture.c
  graph.c
  player.c
  process.c
  reporter.c
  ring.c
  service.c
  stage.c
  worker.c)
target_link_libraries(cp_jack_client PUBLIC cp_io PkgConfig::jack Threads::Threads m
                      PRIVATE PkgConfig::speexdsp)
