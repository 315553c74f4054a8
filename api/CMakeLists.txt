surfheat_add_library(surfheat_api *.cpp */*.cpp)
surfheat_add_precompiled(surfheat_api_headers nlohmann/json.hpp)
target_link_libraries(surfheat_api_headers PRIVATE nlohmann_json::nlohmann_json)
surfheat_use_precompiled(surfheat_api surfheat_api_headers)
target_link_libraries(
  surfheat_api
  PUBLIC surfheat_sim surfheat_io_config nlohmann_json::nlohmann_json
  PRIVATE surfheat_analysis
          surfheat_decimation
          surfheat_io_image
          surfheat_io_mesh
          surfheat_io_picture
          surfheat_io_points
          surfheat_io_result
          surfheat_io_text
          surfheat_io_vtk)

# libsurfheat.so. It holds the internal libraries and hides them, so that a program which uses it needs no
# header or CMake package of ITK, VTK, HDF5 or CUDA.

include(GNUInstallDirs)

file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(surfheat_library SHARED "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
add_library(surfheat::surfheat ALIAS surfheat_library)
surfheat_configure_target(surfheat_library)
target_link_libraries(surfheat_library PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,surfheat_api>")
set(public_headers "${PROJECT_SOURCE_DIR}/core/include/" "${CMAKE_CURRENT_SOURCE_DIR}/include/")
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
target_link_options(surfheat_library PRIVATE "LINKER:--as-needed,--version-script=${exports}")
set_target_properties(
  surfheat_library
  PROPERTIES OUTPUT_NAME surfheat
             EXPORT_NAME surfheat
             VERSION ${PROJECT_VERSION}
             SOVERSION ${PROJECT_VERSION_MAJOR}
             LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
             INSTALL_RPATH_USE_LINK_PATH ON
             LINK_DEPENDS "${exports}"
             # These replace what the internal targets pass on: the top of the checkout, and C++20.
             INTERFACE_INCLUDE_DIRECTORIES "$<BUILD_INTERFACE:${public_headers}>"
             INTERFACE_COMPILE_FEATURES cxx_std_17)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
set(package "${CMAKE_INSTALL_LIBDIR}/cmake/surfheat")
install(TARGETS surfheat_library EXPORT surfheat INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY ${public_headers} TYPE INCLUDE)
install(EXPORT surfheat NAMESPACE surfheat:: FILE surfheat-config.cmake DESTINATION "${package}")
write_basic_package_version_file(surfheat-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/surfheat-config-version.cmake" DESTINATION "${package}")
