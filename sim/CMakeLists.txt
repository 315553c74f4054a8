surfheat_add_library(surfheat_model model/*.cpp)
target_link_libraries(surfheat_model PUBLIC surfheat_mesh)

surfheat_add_library(surfheat_sim *.cpp adaptation/*.cpp assembly/*.cpp enthalpy/*.cpp radiation/*.cpp smoothing/*.cpp
                     solid/*.cpp solvers/*.cpp species/*.cpp stepping/*.cpp wall/*.cpp)
surfheat_add_for_gpu(surfheat_sim set_up adaptation/error_cells.cpp adaptation/offsets.cpp assembly/formula_samples.cpp
                     assembly/node_sums.cpp smoothing/column_rows.cpp)
target_link_libraries(surfheat_sim PUBLIC surfheat_model surfheat_regions PRIVATE Eigen3::Eigen)

add_subdirectory(formulas)
add_subdirectory(regions)
