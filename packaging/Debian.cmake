# The packages collaparte and collaparte-cuda. dpkg-shlibdeps finds the libraries that they link.

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
# The project has no address. Whoever builds packages for others gives theirs, as to Debian's tools.
set(contact "The Collaparte maintainers")
if(DEFINED ENV{DEBFULLNAME} AND DEFINED ENV{DEBEMAIL})
  set(contact "$ENV{DEBFULLNAME} <$ENV{DEBEMAIL}>")
endif()
set(CPACK_PACKAGE_CONTACT ${contact} CACHE STRING "The packages' maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "score follower for JACK")
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianPolicy.cmake)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION sound)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# With only one component, CPack reads none of the components' own variables.
set(main CPACK_DEBIAN)
if(COLLAPARTE_CUDA)
  set(main CPACK_DEBIAN_UNSPECIFIED)
endif()
set(${main}_PACKAGE_NAME collaparte)
set(${main}_PACKAGE_DEPENDS "python3 (>= 3.11)") # For the engraver
set(${main}_PACKAGE_RECOMMENDS "pipewire-jack | jackd")
set(${main}_PACKAGE_SUGGESTS collaparte-cuda)
set(shlibs ${CMAKE_CURRENT_BINARY_DIR}/shlibs)
file(WRITE ${shlibs} "libcollaparte ${PROJECT_VERSION_MAJOR} collaparte (>= ${PROJECT_VERSION})\n")
set(${main}_PACKAGE_CONTROL_EXTRA ${shlibs} ${CMAKE_CURRENT_LIST_DIR}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_PACKAGE_DESCRIPTION
    "It listens to a musician, knows where they are in the score and how fast they
play, and makes sequencers follow by MIDI clock and OSC. This package has the
program, the library and its headers.")

if(COLLAPARTE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  set(${main}_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
  set(CPACK_DEBIAN_CUDA_PACKAGE_NAME collaparte-cuda)
  set(CPACK_DEBIAN_CUDA_PACKAGE_DEPENDS "collaparte (= ${PROJECT_VERSION})")
  # Only recommended, because the toolkit and the driver are often installed without packages.
  set(toolkit ${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
  set(CPACK_DEBIAN_CUDA_PACKAGE_RECOMMENDS
      "libcublas-${toolkit}, libcufft-${toolkit}, libcuda1 | libcuda.so.1")
  set(CPACK_DEBIAN_CUDA_DESCRIPTION
      "This package lets it run on an NVIDIA GPU, from Turing on. It needs the driver,
cuBLAS and cuFFT of CUDA ${CUDAToolkit_VERSION_MAJOR}.")
endif()

include(CPack)
