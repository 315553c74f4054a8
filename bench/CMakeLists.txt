if(SURFHEAT_HAS_CUDA)
  surfheat_add_program(surfheat-bench *.cpp *.cu)
  target_compile_definitions(surfheat-bench PRIVATE SURFHEAT_HAS_CUDA)
  target_link_libraries(surfheat-bench PRIVATE CUDA::cusparse)
else()
  surfheat_add_program(surfheat-bench *.cpp)
endif()
target_link_libraries(surfheat-bench PRIVATE surfheat_allocator surfheat_sim surfheat_io_image CLI11::CLI11)

# Eigen threads its sparse product only with OpenMP, and is meant to be optimised fully.
find_package(OpenMP REQUIRED COMPONENTS CXX)
target_link_libraries(surfheat-bench PRIVATE Eigen3::Eigen OpenMP::OpenMP_CXX)
set_source_files_properties(eigen_stages.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")
