set(patterns *.cpp bulk/*.cpp columns/*.cpp cpu/*.cpp multigrid/*.cpp patches/*.cpp physics/*.cpp rays/*.cpp render/*.cpp)
if(SURFHEAT_HAS_CUDA)
  list(APPEND patterns cuda/*.cu)
endif()
# Highway includes each of these again for every instruction set, so none can share a unit with other files.
set_source_files_properties(cpu/column_backend.cpp cpu/gather.cpp cpu/patch_kernel.cpp cpu/stage_kernel.cpp
                            cpu/tile_kernel.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Its loops over lanes become SIMD only if a comparison or a square root may be taken for all of them.
set_source_files_properties(
  cpu/tile_kernel.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
                                 "-fno-trapping-math;-fno-math-errno;$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-fpeel-loops>")

# A ray's short loops must be unrolled, and its square roots inlined.
set_source_files_properties(cpu/radiation.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON
                                                         COMPILE_OPTIONS "-fno-math-errno;$<$<CONFIG:Release>:-O3>")

surfheat_add_library(surfheat_kernels ${patterns})
surfheat_add_for_gpu(surfheat_kernels set_up bulk/lists.cpp bulk/slices.cpp bulk/sum_plan.cpp columns/column_table.cpp
                     multigrid/aggregation.cpp multigrid/coarsening.cpp multigrid/parts.cpp multigrid/transfer.cpp)
surfheat_add_for_gpu(surfheat_kernels patches patches/cutter.cpp patches/layout.cpp)
target_link_libraries(surfheat_kernels PUBLIC surfheat_core PRIVATE hwy::hwy ${CMAKE_DL_LIBS})
