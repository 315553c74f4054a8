# What `cmake --install` and the package hold. app/CMakeLists.txt includes this, because only a target's own
# folder can add a step to its build.

include(GNUInstallDirs)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# Whoever has built the program can then install.
add_dependencies(surfheat surfheat_library)

# These are made whenever the program is linked, so they are never older than it is.
set(generated "${PROJECT_BINARY_DIR}/generated")
set(packaging "${PROJECT_SOURCE_DIR}/packaging")
add_custom_command(
  TARGET surfheat POST_BUILD
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${generated}"
  COMMAND Python3::Interpreter -B "${packaging}/man_page.py" $<TARGET_FILE:surfheat> "${generated}/surfheat.1"
  COMMAND Python3::Interpreter -B "${packaging}/completion.py" $<TARGET_FILE:surfheat> "${generated}"
  COMMAND Python3::Interpreter -B "${packaging}/font_licence.py" "${SURFHEAT_FONT}" "${generated}/LICENSE.font"
  VERBATIM)
file(GLOB generators "${packaging}/*.py")
set_property(TARGET surfheat APPEND PROPERTY LINK_DEPENDS ${generators})

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
set(data "${CMAKE_INSTALL_DATADIR}")

# Libraries from outside the system's folders, such as a cluster's MPI, stay where the build found them.
set_target_properties(surfheat PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS surfheat)
if(SURFHEAT_HAS_MPI)
  set_target_properties(surfheat-mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  # app/launch.cpp looks here, starting from the program, so that the install can be moved.
  cmake_path(SET module_folder NORMALIZE "${CMAKE_INSTALL_BINDIR}/../lib/surfheat")
  install(TARGETS surfheat-mpi DESTINATION "${module_folder}")
endif()

set(configs "${data}/surfheat/configs")
install(
  DIRECTORY "${PROJECT_SOURCE_DIR}/configs/"
  DESTINATION "${configs}"
  REGEX "/(meshes|__pycache__)$" EXCLUDE)

# The manual keeps the checkout's layout, which its links rely on.
file(RELATIVE_PATH manual_to_configs "${CMAKE_INSTALL_FULL_DOCDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/surfheat/configs")
file(CREATE_LINK "${manual_to_configs}" "${CMAKE_CURRENT_BINARY_DIR}/configs" SYMBOLIC)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/CHANGELOG.md"
              "${PROJECT_SOURCE_DIR}/LICENSE" "${generated}/LICENSE.font"
              "${CMAKE_CURRENT_BINARY_DIR}/configs" TYPE DOC)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" "${PROJECT_SOURCE_DIR}/examples" TYPE DOC)

install(FILES "${generated}/surfheat.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${generated}/surfheat.bash" DESTINATION "${data}/bash-completion/completions" RENAME surfheat)
install(FILES "${generated}/surfheat.zsh" DESTINATION "${data}/zsh/site-functions" RENAME _surfheat)
install(FILES "${generated}/surfheat.fish" DESTINATION "${data}/fish/vendor_completions.d")
