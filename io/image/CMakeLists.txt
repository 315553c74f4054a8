surfheat_add_library(surfheat_io_image *.cpp)
target_link_libraries(surfheat_io_image PUBLIC surfheat_mesh
                                        PRIVATE surfheat_io_text surfheat_itk_io TIFF::TIFF VTK::IOLegacy VTK::IOXML)
