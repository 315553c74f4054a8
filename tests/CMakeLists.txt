find_package(GTest REQUIRED)
include(GoogleTest)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME Scripts.CheckIncludes
         COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/scripts/check_includes_test.py")
if(TARGET surfheat-bench)
  add_test(NAME Benchmark.Smoke COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/bench/smoke_test.py")
  set_tests_properties(Benchmark.Smoke PROPERTIES ENVIRONMENT "SURFHEAT_BENCH=$<TARGET_FILE:surfheat-bench>")
endif()

surfheat_add_library(surfheat_test_support support/*.cpp)
target_link_libraries(surfheat_test_support PUBLIC surfheat_mesh GTest::gtest)
set_source_files_properties(support/files.cpp
                            PROPERTIES COMPILE_DEFINITIONS "SURFHEAT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

# Assertion macros take twice as long to optimise fully, and the work is in the libraries.
set(test_optimisation "$<$<CONFIG:Release>:-O1>")
if(SURFHEAT_IS_SANITIZED)
  set(test_optimisation -O0)
endif()
surfheat_add_precompiled(surfheat_test_headers fstream random gtest/gtest.h)
target_link_libraries(surfheat_test_headers PRIVATE GTest::gtest)
target_compile_options(surfheat_test_headers PRIVATE ${test_optimisation})

# surfheat_add_tests(FOLDER LIBRARY...): the program test-FOLDER, from the files in tests/FOLDER.
function(surfheat_add_tests folder)
  string(REPLACE "/" "-" target "test-${folder}")
  surfheat_add_program(${target} ${folder}/*.cpp)
  target_link_libraries(${target} PRIVATE ${ARGN} surfheat_test_support GTest::gtest_main)
  target_compile_options(${target} PRIVATE ${test_optimisation})
  surfheat_use_precompiled(${target} surfheat_test_headers)
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endfunction()

set(json nlohmann_json::nlohmann_json)
surfheat_add_tests(kernels surfheat_allocator surfheat_analysis)
surfheat_add_tests(mesh surfheat_mesh)
surfheat_add_tests(model surfheat_model)
surfheat_add_tests(regions surfheat_regions)
surfheat_add_tests(sim surfheat_sim)
surfheat_add_tests(api surfheat_api surfheat_io_image surfheat_io_text)
surfheat_add_tests(analysis surfheat_analysis)
surfheat_add_tests(mask surfheat_io_image Eigen3::Eigen)
surfheat_add_tests(repair surfheat_io_mesh ${json})
surfheat_add_tests(library surfheat::surfheat surfheat_io_mesh)
surfheat_add_tests(io/text surfheat_io_text)
surfheat_add_tests(io/config surfheat_io_config)
surfheat_add_tests(io/image surfheat_io_image surfheat_io_text ${json})
surfheat_add_tests(io/mesh surfheat_io_mesh surfheat_io_text ${json})
surfheat_add_tests(io/vtk surfheat_io_vtk surfheat_io_text HDF5::HDF5 VTK::IOLegacy VTK::IOXML ${json})
surfheat_add_tests(io/picture surfheat_analysis surfheat_io_picture surfheat_io_text PNG::PNG)
surfheat_add_tests(io/result surfheat_io_result surfheat_io_vtk surfheat_io_text HDF5::HDF5)

# surfheat_add_python_tests(SUITE PYTHON [VARIABLE=VALUE...]): the test SUITE.CLASS for each class in this
# folder's *_test.py, so that they run side by side and a skipped one shows. A class whose name ends in "Test" is
# only a base.
function(surfheat_add_python_tests suite python)
  set(environment "SURFHEAT=$<TARGET_FILE:surfheat>" ${ARGN})
  file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
  foreach(script IN LISTS scripts)
    file(STRINGS "${script}" classes REGEX "^class ")
    list(TRANSFORM classes REPLACE "^class ([A-Za-z0-9]+).*" "\\1")
    list(FILTER classes EXCLUDE REGEX "Test$")
    foreach(class IN LISTS classes)
      add_test(NAME ${suite}.${class} COMMAND "${python}" -B "${script}" ${class})
      set_tests_properties(${suite}.${class} PROPERTIES ENVIRONMENT "${environment}"
                                                        SKIP_REGULAR_EXPRESSION "\nOK \\(skipped=")
    endforeach()
  endforeach()
endfunction()

add_subdirectory(app)
add_subdirectory(fuzz)
if(SURFHEAT_PYTHON)
  add_subdirectory(python)
endif()
