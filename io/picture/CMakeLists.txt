surfheat_add_library(surfheat_io_picture *.cpp)
target_link_libraries(surfheat_io_picture PUBLIC surfheat_kernels PRIVATE surfheat_io_text PNG::PNG GIF::GIF)
