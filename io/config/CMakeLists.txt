surfheat_add_library(surfheat_io_config *.cpp)
target_link_libraries(
  surfheat_io_config
  PUBLIC surfheat_model
  PRIVATE surfheat_io_text tomlplusplus::tomlplusplus nlohmann_json::nlohmann_json)
