surfheat_add_library(surfheat_io_geometry *.cpp)
target_link_libraries(
  surfheat_io_geometry
  PUBLIC surfheat_model
  PRIVATE surfheat_io_image surfheat_io_mesh surfheat_io_result surfheat_io_text)
