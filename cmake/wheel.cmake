# What a wheel holds beside the package's Python files, which pyproject.toml names.

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME wheel)

# Libraries from outside the system's folders, such as conda's, stay where the build found them.
set_target_properties(surfheat surfheat_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS surfheat_python DESTINATION surfheat)
install(TARGETS surfheat DESTINATION surfheat/bin)
install(FILES "${PROJECT_SOURCE_DIR}/packaging/_surfheat_command.py" DESTINATION .)
if(SURFHEAT_HAS_MPI)
  set_target_properties(surfheat-mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS surfheat-mpi DESTINATION surfheat/lib/surfheat)
endif()

set(font_licence "${CMAKE_CURRENT_BINARY_DIR}/LICENSE.font")
execute_process(COMMAND "${Python_EXECUTABLE}" -B "${PROJECT_SOURCE_DIR}/packaging/font_licence.py" "${SURFHEAT_FONT}"
                        "${font_licence}" COMMAND_ERROR_IS_FATAL ANY)
install(FILES "${font_licence}" DESTINATION "${SKBUILD_METADATA_DIR}/licenses")
