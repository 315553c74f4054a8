surfheat_add_library(surfheat_analysis *.cpp */*.cpp)
target_link_libraries(surfheat_analysis PUBLIC surfheat_mesh)
