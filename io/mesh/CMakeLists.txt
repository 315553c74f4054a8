surfheat_add_library(surfheat_io_mesh *.cpp columns/*.cpp)
target_link_libraries(surfheat_io_mesh PUBLIC surfheat_mesh PRIVATE surfheat_io_text surfheat_io_vtk surfheat_io_image)
