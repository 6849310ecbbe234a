# The packages collaparte and collaparte-cuda. dpkg-shlibdeps finds the libraries that they link.

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The Collaparte maintainers" CACHE STRING "The packages' maintainer")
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
set(${main}_PACKAGE_RECOMMENDS "jackd | pipewire-jack")
set(${main}_PACKAGE_SUGGESTS collaparte-cuda)
set(${main}_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/triggers)
set(CPACK_PACKAGE_DESCRIPTION
    "It listens to a musician, knows where they are in the score and how fast they
play, and makes sequencers follow by MIDI clock and OSC. This package has the
program, the library and its headers.")

if(COLLAPARTE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  set(CPACK_DEBIAN_CUDA_PACKAGE_NAME collaparte-cuda)
  set(CPACK_DEBIAN_CUDA_PACKAGE_DEPENDS "collaparte (= ${PROJECT_VERSION})")
  # Only recommended, because the toolkit and the driver are often installed without packages.
  set(CPACK_DEBIAN_CUDA_PACKAGE_RECOMMENDS
      "libcufft-${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR}, libcuda1 | libcuda.so.1")
  set(CPACK_DEBIAN_CUDA_DESCRIPTION
      "This package lets it run on an NVIDIA GPU, from Turing on. It needs the driver
and cuFFT of CUDA ${CUDAToolkit_VERSION_MAJOR}.")
endif()

include(CPack)
