surfheat_add_library(surfheat_regions *.cpp)
target_link_libraries(surfheat_regions PUBLIC surfheat_model)
