# A project of its own: copy this folder to start from it.
cmake_minimum_required(VERSION 3.25)
project(surfheat_examples LANGUAGES CXX)

if(NOT TARGET surfheat::surfheat)
  find_package(surfheat 0.1 REQUIRED)
endif()

add_executable(mask_to_frames mask_to_frames.cpp)
target_link_libraries(mask_to_frames PRIVATE surfheat::surfheat)
