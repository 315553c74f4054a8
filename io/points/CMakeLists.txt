surfheat_add_library(surfheat_io_points *.cpp)
target_link_libraries(surfheat_io_points PUBLIC surfheat_mesh
                                         PRIVATE surfheat_io_text nlohmann_json::nlohmann_json)
