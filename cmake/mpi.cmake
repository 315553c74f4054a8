# Sets SURFHEAT_HAS_MPI. Only the C interface is used.

set(SURFHEAT_HAS_MPI OFF)
if(NOT SURFHEAT_MPI)
  message(STATUS "surfheat: building without MPI, as was asked")
  return()
endif()

find_package(MPI 3.0 QUIET COMPONENTS C)
if(NOT MPI_C_FOUND)
  message(STATUS "surfheat: building without MPI, because none was found")
  return()
endif()
set(SURFHEAT_HAS_MPI ON)
message(STATUS "surfheat: building with MPI ${MPI_C_VERSION}")
