surfheat_add_program(surfheat-bench *.cpp columns/*.cpp commands/*.cpp jobs/*.cpp radiation/*.cpp)
target_link_libraries(surfheat-bench PRIVATE surfheat_allocator surfheat_api surfheat_io_image surfheat_io_result
                                             surfheat_io_text CLI11::CLI11 nlohmann_json::nlohmann_json)
target_link_libraries(surfheat-bench PRIVATE surfheat_analysis surfheat_io_mesh VTK::CommonCore VTK::CommonDataModel)
# It runs these, and looks for them in its own folder.
add_dependencies(surfheat-bench surfheat)
configure_file(scripted_route.py "${PROJECT_BINARY_DIR}" COPYONLY)
configure_file(solid_peers.py "${PROJECT_BINARY_DIR}" COPYONLY)
configure_file(cavity_peer.py "${PROJECT_BINARY_DIR}" COPYONLY)
configure_file(cardiac_peer.py "${PROJECT_BINARY_DIR}" COPYONLY)
set_source_files_properties(
  main.cpp PROPERTIES COMPILE_DEFINITIONS
                      "SURFHEAT_EIGEN_VERSION=\"${Eigen3_VERSION}\"")

# Eigen threads its sparse product only with OpenMP, and is meant to be optimised fully.
find_package(OpenMP REQUIRED COMPONENTS CXX)
target_link_libraries(surfheat-bench PRIVATE Eigen3::Eigen OpenMP::OpenMP_CXX)
set_source_files_properties(eigen_stages.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")
surfheat_add_precompiled(surfheat_bench_headers nlohmann/json.hpp)
target_link_libraries(surfheat_bench_headers PRIVATE OpenMP::OpenMP_CXX nlohmann_json::nlohmann_json)
surfheat_use_precompiled(surfheat-bench surfheat_bench_headers)

if(SURFHEAT_HAS_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS *.cu columns/*.cu jobs/*.cu)
  target_sources(surfheat-bench PRIVATE ${cuda_sources})
  # The baselines may fuse their multiply-adds, as an expert's kernels would.
  get_target_property(options surfheat-bench COMPILE_OPTIONS)
  string(REPLACE "--fmad=false" "--fmad=true" options "${options}")
  set_target_properties(surfheat-bench PROPERTIES COMPILE_OPTIONS "${options}")
  target_compile_definitions(surfheat-bench PRIVATE SURFHEAT_HAS_CUDA)
  target_link_libraries(surfheat-bench PRIVATE CUDA::cusparse)
endif()

find_path(SURFHEAT_EMBREE_HEADERS embree3/rtcore.h)
find_library(SURFHEAT_EMBREE embree3)
if(SURFHEAT_EMBREE_HEADERS AND SURFHEAT_EMBREE)
  target_include_directories(surfheat-bench SYSTEM PRIVATE "${SURFHEAT_EMBREE_HEADERS}")
  target_link_libraries(surfheat-bench PRIVATE "${SURFHEAT_EMBREE}")
  set_source_files_properties(radiation/embree_caster.cpp PROPERTIES COMPILE_DEFINITIONS SURFHEAT_HAS_EMBREE)
else()
  message(STATUS "surfheat: the benchmark's rays will have no baseline, because Embree 3 was not found")
endif()

# CHOLMOD's supernodal code is under the GPL, so nothing but the benchmark may link it.
find_path(SURFHEAT_CHOLMOD_HEADERS cholmod.h PATH_SUFFIXES suitesparse)
find_library(SURFHEAT_CHOLMOD cholmod)
find_library(SURFHEAT_SUITESPARSE_CONFIG suitesparseconfig)
find_library(SURFHEAT_OPENBLAS openblas)
if(SURFHEAT_CHOLMOD_HEADERS AND SURFHEAT_CHOLMOD AND SURFHEAT_SUITESPARSE_CONFIG AND SURFHEAT_OPENBLAS)
  file(GLOB solve_sources CONFIGURE_DEPENDS solves/*.cpp)
  target_sources(surfheat-bench PRIVATE ${solve_sources})
  target_include_directories(surfheat-bench SYSTEM PRIVATE "${SURFHEAT_CHOLMOD_HEADERS}")
  # Linked directly, OpenBLAS comes before whichever BLAS the system gives CHOLMOD.
  target_link_libraries(surfheat-bench PRIVATE "${SURFHEAT_OPENBLAS}" "${SURFHEAT_CHOLMOD}"
                                               "${SURFHEAT_SUITESPARSE_CONFIG}" ${CMAKE_DL_LIBS})
  set_source_files_properties(without_cholmod.cpp PROPERTIES COMPILE_DEFINITIONS SURFHEAT_HAS_CHOLMOD)
else()
  message(STATUS "surfheat: the benchmark will skip its solves, because CHOLMOD or OpenBLAS was not found")
endif()
