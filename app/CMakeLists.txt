surfheat_add_program(surfheat *.cpp)
if(SURFHEAT_IS_SANITIZED)
  # Instrumented code is slow to optimise, and the work is in the libraries.
  target_compile_options(surfheat PRIVATE -O0)
endif()
target_link_libraries(surfheat PRIVATE surfheat_allocator surfheat_api CLI11::CLI11 ${CMAKE_DL_LIBS})

# The program loads this only under a launcher, and so starts where there is no MPI.
if(SURFHEAT_HAS_MPI)
  add_library(surfheat-mpi MODULE mpi/module.cpp)
  surfheat_configure_target(surfheat-mpi)
  target_compile_definitions(surfheat-mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(surfheat-mpi PRIVATE MPI::MPI_C)
  set_target_properties(surfheat-mpi PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  add_dependencies(surfheat surfheat-mpi)
else()
  file(REMOVE "${PROJECT_BINARY_DIR}/surfheat-mpi.so")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT SURFHEAT_DEMO AND NOT SKBUILD)
  include(../cmake/install.cmake)
endif()
