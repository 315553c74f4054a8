# One library a subject, so that each links only the heavy dependency that it needs.

surfheat_add_library(surfheat_io_text text/*.cpp)
target_link_libraries(
  surfheat_io_text
  PUBLIC surfheat_mesh
  PRIVATE ZLIB::ZLIB surfheat_libdeflate surfheat_unistring EXPAT::EXPAT VTK::IOCore)

add_subdirectory(config)
add_subdirectory(hdf5)
add_subdirectory(image)
add_subdirectory(mesh)
add_subdirectory(mesh/vtk)
add_subdirectory(picture)
add_subdirectory(points)
add_subdirectory(result)
