surfheat_add_library(surfheat_io_vtk *.cpp)
target_link_libraries(
  surfheat_io_vtk
  PUBLIC surfheat_mesh surfheat_io_hdf5
  PRIVATE surfheat_io_text VTK::CommonDataModel VTK::IOCore VTK::IOXMLParser VTK::IOXML HDF5::HDF5)
