surfheat_add_library(surfheat_io_result *.cpp)
target_link_libraries(surfheat_io_result PUBLIC surfheat_mesh PRIVATE surfheat_io_text surfheat_io_vtk HDF5::HDF5)
