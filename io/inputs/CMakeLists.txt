surfheat_add_library(surfheat_io_inputs *.cpp)
target_link_libraries(
  surfheat_io_inputs
  PUBLIC surfheat_io_config
  PRIVATE surfheat_io_image surfheat_io_mesh surfheat_io_result surfheat_io_text surfheat_io_vtk)
