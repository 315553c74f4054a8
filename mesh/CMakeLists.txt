surfheat_add_library(surfheat_mesh *.cpp mask/*.cpp refinement/*.cpp repair/*.cpp)
target_link_libraries(surfheat_mesh PUBLIC surfheat_kernels PRIVATE Eigen3::Eigen surfheat_itk_mesh)
