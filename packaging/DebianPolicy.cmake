# cpack runs this on the staged files, to give them what Debian's policy asks of every package.

set(here ${CMAKE_CURRENT_LIST_DIR})
string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
set(signature ${CPACK_PACKAGE_CONTACT})
set(contact_overrides "")
if(NOT signature MATCHES "@")
  string(APPEND signature " <>")
  file(READ ${here}/no-address.lintian-overrides contact_overrides)
endif()

# complete(PACKAGE SHARE): SHARE is the package's staged /usr/share.
function(complete package share)
  set(doc ${share}/doc/${package})
  file(COPY ${here}/copyright DESTINATION ${doc} NO_SOURCE_PERMISSIONS)
  file(REMOVE ${doc}/LICENSE) # The system has a copy, which `copyright` names

  file(WRITE ${doc}/changelog
       "collaparte (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
       "  * See CHANGELOG.md in /usr/share/doc/collaparte.\n\n"
       " -- ${signature}  ${date}\n")
  file(GLOB manuals ${share}/man/*/*)
  execute_process(COMMAND gzip -9n ${doc}/changelog ${manuals} COMMAND_ERROR_IS_FATAL ANY)

  file(READ ${here}/${package}.lintian-overrides overrides)
  file(WRITE ${share}/lintian/overrides/${package} "${overrides}${contact_overrides}")
endfunction()

if(NOT CPACK_GENERATOR STREQUAL DEB)
  return()
endif()
set(stage ${CPACK_TEMPORARY_DIRECTORY})
if(EXISTS ${stage}/cuda)
  complete(collaparte ${stage}/Unspecified/usr/share)
  complete(collaparte-cuda ${stage}/cuda/usr/share)
else()
  complete(collaparte ${stage}/usr/share)
endif()
