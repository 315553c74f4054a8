surfheat_add_library(surfheat_mesh *.cpp mask/*.cpp refinement/*.cpp repair/*.cpp)
target_link_libraries(surfheat_mesh PUBLIC surfheat_kernels PRIVATE Eigen3::Eigen surfheat_itk_mesh)

surfheat_add_library(surfheat_decimation decimation/*.cpp)
target_link_libraries(surfheat_decimation PUBLIC surfheat_mesh)
# Optional, because conda-forge does not have it.
find_package(OpenMesh QUIET)
if(OpenMesh_FOUND)
  target_compile_definitions(surfheat_decimation PRIVATE SURFHEAT_HAS_OPENMESH)
  target_link_libraries(surfheat_decimation PRIVATE OpenMeshCore OpenMeshTools)
else()
  message(WARNING "OpenMesh was not found, so `surfheat convert --max-triangles` will be refused.")
endif()
