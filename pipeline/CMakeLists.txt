surfheat_add_library(surfheat_pipeline *.cpp)
target_link_libraries(
  surfheat_pipeline
  PUBLIC surfheat_sim surfheat_io_config surfheat_io_geometry
  PRIVATE surfheat_io_inputs surfheat_io_result surfheat_io_text nlohmann_json::nlohmann_json)
