# A project of its own: copy this folder to start from it.
cmake_minimum_required(VERSION 3.25)
project(surfheat_examples LANGUAGES CXX)

if(NOT TARGET surfheat::surfheat)
  find_package(surfheat 0.1 REQUIRED)
endif()

foreach(example IN ITEMS cooling_fin mask_to_frames)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE surfheat::surfheat)
endforeach()
