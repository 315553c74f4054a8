surfheat_add_library(surfheat_core *.cpp)
target_link_libraries(surfheat_core PRIVATE TBB::tbb)
set_source_files_properties(context.cpp PROPERTIES COMPILE_DEFINITIONS "SURFHEAT_VERSION=\"${PROJECT_VERSION}\"")

# It replaces operator new, so only programs link it.
add_library(surfheat_allocator OBJECT program/allocator.cpp program/heaps.cpp)
surfheat_configure_target(surfheat_allocator)
target_link_libraries(surfheat_allocator PUBLIC surfheat_core)
