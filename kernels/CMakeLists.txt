surfheat_add_library(surfheat_kernels *.cpp)
target_link_libraries(surfheat_kernels PRIVATE TBB::tbb)
