surfheat_add_program(surfheat *.cpp */*.cpp)
target_compile_definitions(surfheat PRIVATE "SURFHEAT_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(
  surfheat
  PRIVATE surfheat_allocator
          surfheat_sim
          surfheat_analysis
          surfheat_io_config
          surfheat_io_geometry
          surfheat_io_hdf5
          surfheat_io_image
          surfheat_io_inputs
          surfheat_io_mesh
          surfheat_io_picture
          surfheat_io_points
          surfheat_io_result
          surfheat_io_text
          CLI11::CLI11
          nlohmann_json::nlohmann_json)
