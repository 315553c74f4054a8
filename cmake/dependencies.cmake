# Components are named one by one: asking for all of ITK or VTK links hundreds of libraries.

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
find_package(hwy REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(EXPAT REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C CXX)

find_package(Freetype REQUIRED)
find_package(PNG 1.6 REQUIRED)
find_package(GIF 5.1 REQUIRED)

find_file(
  SURFHEAT_FONT DejaVuSans.ttf
  PATHS /usr/share/fonts /usr/local/share/fonts
  PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts dejavu truetype TTF fonts
  DOC "The TrueType font that is built into the program, for its pictures")
if(NOT EXISTS "${SURFHEAT_FONT}")
  message(FATAL_ERROR "The pictures need the font DejaVuSans.ttf, which was not found. Install fonts-dejavu-core, "
                      "or give its path with -DSURFHEAT_FONT=FILE.")
endif()

# Before 1.15, libdeflate has no CMake package.
find_path(LIBDEFLATE_INCLUDE_DIR libdeflate.h REQUIRED)
find_library(LIBDEFLATE_LIBRARY deflate REQUIRED)
add_library(surfheat_libdeflate INTERFACE)
target_include_directories(surfheat_libdeflate SYSTEM INTERFACE ${LIBDEFLATE_INCLUDE_DIR})
target_link_libraries(surfheat_libdeflate INTERFACE ${LIBDEFLATE_LIBRARY})

find_path(UNISTRING_INCLUDE_DIR uniconv.h REQUIRED)
find_library(UNISTRING_LIBRARY unistring REQUIRED)
add_library(surfheat_unistring INTERFACE)
target_include_directories(surfheat_unistring SYSTEM INTERFACE ${UNISTRING_INCLUDE_DIR})
target_link_libraries(surfheat_unistring INTERFACE ${UNISTRING_LIBRARY})

# Optional, because conda-forge does not have it.
find_package(OpenMesh QUIET)

find_package(ITK REQUIRED COMPONENTS ITKCommon ITKMesh)
add_library(surfheat_itk_mesh INTERFACE)
target_include_directories(surfheat_itk_mesh SYSTEM INTERFACE ${ITK_INCLUDE_DIRS})
target_link_libraries(surfheat_itk_mesh INTERFACE ITKCommon ITKMesh)
# Debian's ITK 5.2 has a header that refuses every compiler but GCC, and so clang-tidy too. This skips
# it, and supplies the one macro that ITK needs from it.
if(ITK_VERSION VERSION_LESS 5.3)
  target_compile_definitions(surfheat_itk_mesh INTERFACE ITK_COMPILER_DETECTION_H ITK_NOEXCEPT=noexcept)
endif()

find_package(ITK REQUIRED COMPONENTS ITKNrrdIO ITKGDCM ITKIOGIPL ITKIOMINC ITKIOMRC ITKIOPNG)
add_library(surfheat_itk_io INTERFACE)
target_include_directories(surfheat_itk_io SYSTEM INTERFACE ${ITK_INCLUDE_DIRS})
target_link_libraries(surfheat_itk_io INTERFACE ${ITK_LIBRARIES})
target_compile_definitions(surfheat_itk_io
                           INTERFACE $<TARGET_PROPERTY:surfheat_itk_mesh,INTERFACE_COMPILE_DEFINITIONS>)
find_package(TIFF 4.5 REQUIRED)

find_package(VTK REQUIRED COMPONENTS CommonCore CommonDataModel IOCore IOXMLParser IOLegacy IOXML)
