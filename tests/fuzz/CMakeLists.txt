# Every build compiles the fuzzer, so that it cannot fall behind the readers. Only Clang can link it.
add_library(surfheat_fuzzer OBJECT fuzzer.cpp readers.cpp)
surfheat_configure_target(surfheat_fuzzer)
surfheat_use_precompiled(surfheat_fuzzer surfheat_common_headers)
target_link_libraries(
  surfheat_fuzzer
  PUBLIC surfheat_io_config surfheat_io_image surfheat_io_mesh surfheat_io_points surfheat_io_result surfheat_io_text
  PRIVATE fmt::fmt)

if(SURFHEAT_HAS_FUZZER)
  add_executable(surfheat-fuzz)
  target_link_libraries(surfheat-fuzz PRIVATE surfheat_fuzzer)
  target_link_options(surfheat-fuzz PRIVATE -fsanitize=fuzzer "LINKER:--as-needed")
  set_target_properties(surfheat-fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()
