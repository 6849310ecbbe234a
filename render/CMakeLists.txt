cp_folder_sources(sources "_plugin[.]c$")
add_library(cp_render OBJECT ${sources})
target_link_libraries(cp_render PUBLIC PkgConfig::speexdsp ${CMAKE_DL_LIBS} m)

# Each is built if its library is there. Without it, an engine that asks for that sound fails.
add_custom_target(sound_plugins)
foreach(package fluidsynth rubberband)
  pkg_check_modules(${package} IMPORTED_TARGET ${package})
  if(${package}_FOUND)
    cp_add_plugin(${package} sound_plugins ${package}_plugin.c LIBRARIES PkgConfig::${package})
    # Or the audio thread's first call would enter the loader.
    target_link_options(collaparte-${package} PRIVATE LINKER:-z,now)
  endif()
endforeach()
