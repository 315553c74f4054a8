surfheat_add_library(surfheat_mesh *.cpp mask/*.cpp refinement/*.cpp repair/*.cpp solid/*.cpp)
surfheat_add_for_gpu(surfheat_mesh operators octree_levels.cpp part_search.cpp row_layout.cpp weights.cpp
                     repair/edge_rings.cpp repair/flip_rounds.cpp repair/soundness.cpp)
surfheat_add_for_gpu(surfheat_mesh masks mask/curvature_flow.cpp mask/face_net.cpp mask/staircase.cpp mask/stiffness.cpp
                     mask/trimming.cpp mask/volume_keeper.cpp mask/voxel_mesh.cpp mask/voxel_sweeps.cpp)
target_link_libraries(surfheat_mesh PUBLIC surfheat_kernels PRIVATE Eigen3::Eigen surfheat_itk_mesh)

surfheat_add_library(surfheat_decimation decimation/*.cpp)
target_link_libraries(surfheat_decimation PUBLIC surfheat_mesh)
if(OpenMesh_FOUND)
  target_compile_definitions(surfheat_decimation PRIVATE SURFHEAT_HAS_OPENMESH)
  target_link_libraries(surfheat_decimation PRIVATE OpenMeshCore OpenMeshTools)
else()
  message(WARNING "OpenMesh was not found, so `surfheat convert --max-triangles` will be refused.")
endif()
