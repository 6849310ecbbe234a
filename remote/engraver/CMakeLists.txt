# The engraver's Python lies in a folder beside libcollaparte. scripts/install-engraver adds Verovio.
set(folder ${PROJECT_BINARY_DIR}/collaparte-engraver)
file(MAKE_DIRECTORY ${folder})
file(GLOB modules CONFIGURE_DEPENDS python/*.py)
foreach(module ${modules})
  configure_file(${module} ${folder}/ COPYONLY)
endforeach()
install(DIRECTORY ${folder} DESTINATION ${CMAKE_INSTALL_LIBDIR}
        REGEX "Gootville|Leland|Liberation|Petaluma" EXCLUDE) # Fonts that are not used
