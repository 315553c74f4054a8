surfheat_add_library(surfheat_io_hdf5 *.cpp)
target_link_libraries(surfheat_io_hdf5 PUBLIC surfheat_mesh PRIVATE surfheat_io_text HDF5::HDF5)
