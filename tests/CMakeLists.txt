find_package(GTest REQUIRED)
include(GoogleTest)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME Scripts.CheckIncludes
         COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/scripts/check_includes_test.py")
add_test(NAME Benchmark.Smoke COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/bench/smoke_test.py")
set_tests_properties(Benchmark.Smoke PROPERTIES ENVIRONMENT "SURFHEAT_BENCH=$<TARGET_FILE:surfheat-bench>")

surfheat_add_library(surfheat_test_support support/*.cpp)
target_link_libraries(surfheat_test_support PUBLIC surfheat_mesh GTest::gtest)
set_source_files_properties(support/files.cpp
                            PROPERTIES COMPILE_DEFINITIONS "SURFHEAT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

# surfheat_add_tests(FOLDER LIBRARY...): the program test-FOLDER, from the files in tests/FOLDER.
function(surfheat_add_tests folder)
  string(REPLACE "/" "-" target "test-${folder}")
  surfheat_add_program(${target} ${folder}/*.cpp)
  target_link_libraries(${target} PRIVATE ${ARGN} surfheat_test_support GTest::gtest_main)
  # Assertion macros take twice as long to optimise fully, and the work is in the libraries.
  target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:-O1>")
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

set(json nlohmann_json::nlohmann_json)
surfheat_add_tests(kernels surfheat_allocator surfheat_analysis)
surfheat_add_tests(mesh surfheat_mesh)
surfheat_add_tests(model surfheat_model)
surfheat_add_tests(regions surfheat_regions)
surfheat_add_tests(sim surfheat_sim)
surfheat_add_tests(sweep surfheat_mesh)
target_sources(test-sweep PRIVATE ../app/cores.cpp ../app/sweep/case_queue.cpp)
surfheat_add_tests(analysis surfheat_analysis)
surfheat_add_tests(mask surfheat_io_image Eigen3::Eigen)
surfheat_add_tests(repair surfheat_io_mesh ${json})
surfheat_add_tests(io/text surfheat_io_text)
surfheat_add_tests(io/config surfheat_io_config)
surfheat_add_tests(io/inputs surfheat_io_inputs surfheat_io_image)
surfheat_add_tests(io/image surfheat_io_image surfheat_io_text ${json})
surfheat_add_tests(io/mesh surfheat_io_mesh surfheat_io_text ${json})
surfheat_add_tests(io/vtk surfheat_io_vtk surfheat_io_text HDF5::HDF5 VTK::IOLegacy VTK::IOXML ${json})
surfheat_add_tests(io/picture surfheat_io_picture surfheat_io_text PNG::PNG)
surfheat_add_tests(io/result surfheat_io_result surfheat_io_vtk surfheat_io_text)

add_subdirectory(app)
