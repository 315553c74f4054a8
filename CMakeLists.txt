cmake_minimum_required(VERSION 3.25)
project(
  surfheat
  VERSION 0.1.0
  DESCRIPTION "GPU heat flow on triangle meshes"
  LANGUAGES C CXX)

option(SURFHEAT_CUDA "Build the CUDA back end when nvcc is found" ON)
option(SURFHEAT_MPI "Let sweeps run under mpirun or srun, when MPI is found" ON)
option(SURFHEAT_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(SURFHEAT_WARNINGS_AS_ERRORS "Stop the build at any compiler warning" OFF)

include(cmake/cuda.cmake)
include(cmake/mpi.cmake)
# Debian's ITK, GDCM and VTK report, at length, each optional tool that is not installed.
set(CMAKE_MESSAGE_LOG_LEVEL NOTICE)
include(cmake/dependencies.cmake)
unset(CMAKE_MESSAGE_LOG_LEVEL)
include(cmake/targets.cmake)

add_subdirectory(kernels)
add_subdirectory(mesh)
add_subdirectory(sim)
add_subdirectory(analysis)
add_subdirectory(io)
add_subdirectory(app)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()

if(SURFHEAT_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
