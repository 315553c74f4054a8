cmake_minimum_required(VERSION 3.25)
project(
  surfheat
  VERSION 0.1.0
  DESCRIPTION "GPU heat flow on triangle meshes"
  LANGUAGES C CXX)

option(SURFHEAT_CUDA "Build the CUDA back end when nvcc is found" ON)
option(SURFHEAT_NATIVE_GPU "Build only for this machine's GPUs, and without CUDA if it has none" OFF)
option(SURFHEAT_MPI "Let sweeps run under mpirun or srun, when MPI is found" ON)
option(SURFHEAT_PYTHON "Build the Python package, which needs nanobind" OFF)
option(SURFHEAT_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(SURFHEAT_DEMO "Build the program alone, with nothing to install or test" OFF)
option(SURFHEAT_SANITIZE "Build with ASan and UBSan, and with Clang the fuzzer too" OFF)
option(SURFHEAT_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(SURFHEAT_WARNINGS_AS_ERRORS "Stop the build at any compiler warning" OFF)

if(SURFHEAT_DEMO)
  install(CODE [[message(FATAL_ERROR "The demo builds too little to install. First run: ./dev build surfheat")]]
          ALL_COMPONENTS)
  # These only hide the options, which hold again when the folder is configured for more.
  set(SURFHEAT_MPI OFF)
  set(SURFHEAT_PYTHON OFF)
  set(SURFHEAT_TESTS OFF)
endif()

include(cmake/cuda.cmake)
include(cmake/mpi.cmake)
# Debian's ITK, GDCM and VTK report, at length, each optional tool that is not installed.
set(CMAKE_MESSAGE_LOG_LEVEL NOTICE)
include(cmake/dependencies.cmake)
unset(CMAKE_MESSAGE_LOG_LEVEL)
include(cmake/sanitizers.cmake)
include(cmake/targets.cmake)

add_subdirectory(core)
add_subdirectory(kernels)
add_subdirectory(mesh)
add_subdirectory(sim)
add_subdirectory(analysis)
add_subdirectory(io)
add_subdirectory(api)

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(app)
  include(cmake/package.cmake)
else()
  add_subdirectory(app EXCLUDE_FROM_ALL)
endif()

if(SURFHEAT_PYTHON)
  add_subdirectory(python)
endif()

if(SURFHEAT_TESTS)
  enable_testing()
  # Timings under a sanitizer mean nothing.
  if(NOT SURFHEAT_IS_SANITIZED)
    add_subdirectory(bench)
  endif()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
