# The package surfheat, which a build folder holds in python/.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# exports.map keeps the allocator to this module.
nanobind_add_module(surfheat_python NB_SUPPRESS_WARNINGS NB_DOMAIN surfheat module.cpp bind_commands.cpp bind_data.cpp
                    ../core/program/allocator.cpp)
surfheat_configure_target(surfheat_python)
target_link_libraries(surfheat_python PRIVATE surfheat_api)
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(surfheat_python PRIVATE "LINKER:--as-needed,--version-script=${exports}")
set(package "${CMAKE_CURRENT_BINARY_DIR}/surfheat")
set_target_properties(surfheat_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}"
                                                 LINK_DEPENDS "${exports}")

if(SKBUILD)
  include(../cmake/wheel.cmake)
  return()
endif()

file(MAKE_DIRECTORY "${package}")
file(GLOB sources CONFIGURE_DEPENDS surfheat/*.py surfheat/*.pyi surfheat/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK "${source}" "${package}/${name}" SYMBOLIC)
endforeach()
