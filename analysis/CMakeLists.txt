surfheat_add_library(surfheat_analysis *.cpp */*.cpp)
target_link_libraries(surfheat_analysis PUBLIC surfheat_mesh PRIVATE Eigen3::Eigen Freetype::Freetype)
set_source_files_properties(
  picture/lettering.cpp PROPERTIES COMPILE_DEFINITIONS "SURFHEAT_FONT=\"${SURFHEAT_FONT}\"" OBJECT_DEPENDS
                                   "${SURFHEAT_FONT}")
