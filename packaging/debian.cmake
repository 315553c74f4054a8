# CPack runs this once the files are staged, and before it packs them.

if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(prefix "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")

# Debian has its own places for a licence and for zsh's completions.
set(manual "${prefix}/share/doc/surfheat")
execute_process(COMMAND "${CMAKE_COMMAND}" -E cat "${manual}/LICENSE" "${manual}/LICENSE.font"
                OUTPUT_FILE "${manual}/copyright" COMMAND_ERROR_IS_FATAL ANY)
# These libraries are headers alone, so their code is in the package, and no dependency brings their notices.
foreach(package libcli11-dev libeigen3-dev nlohmann-json3-dev)
  set(notices "/usr/share/doc/${package}/copyright")
  if(EXISTS "${notices}")
    file(READ "${notices}" text)
    file(APPEND "${manual}/copyright" "\nsurfheat holds code from ${package}, which bears these notices.\n\n${text}")
  else()
    message(WARNING "${notices} is missing, so the package lacks that library's notices.")
  endif()
endforeach()
file(CHMOD "${manual}/copyright" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
file(RENAME "${prefix}/share/zsh/site-functions" "${prefix}/share/zsh/vendor-completions")

# CPack's own call of dpkg-shlibdeps would make MPI a dependency, though the program runs without it.
set(binaries "${prefix}/bin/surfheat")
if(EXISTS "${prefix}/lib/surfheat/surfheat-mpi.so")
  list(APPEND binaries -dRecommends "${prefix}/lib/surfheat/surfheat-mpi.so")
endif()
# The tool wants the marks of a source package and of a binary one, if only empty ones.
file(WRITE "${CPACK_TOPLEVEL_DIRECTORY}/debian/control" "")
file(MAKE_DIRECTORY "${CPACK_TEMPORARY_DIRECTORY}/DEBIAN")
execute_process(
  COMMAND dpkg-shlibdeps -O --warnings=0 ${binaries}
  WORKING_DIRECTORY "${CPACK_TOPLEVEL_DIRECTORY}"
  OUTPUT_VARIABLE fields COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE "${CPACK_TEMPORARY_DIRECTORY}/DEBIAN")

foreach(field Depends Recommends)
  if(fields MATCHES "shlibs:${field}=([^\n]*)")
    string(TOUPPER "CPACK_DEBIAN_PACKAGE_${field}" variable)
    set(${variable} "${CMAKE_MATCH_1}")
  endif()
endforeach()
