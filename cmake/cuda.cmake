# Sets SURFHEAT_HAS_CUDA, and enables the language when nvcc is there.

set(SURFHEAT_HAS_CUDA OFF)
if(NOT SURFHEAT_CUDA)
  message(STATUS "surfheat: building for the CPU only, because SURFHEAT_CUDA is off")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  find_program(SURFHEAT_NVCC nvcc HINTS ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin)
  if(NOT SURFHEAT_NVCC)
    message(STATUS "surfheat: building for the CPU only, because nvcc was not found")
    return()
  endif()
  set(CMAKE_CUDA_COMPILER "${SURFHEAT_NVCC}" CACHE FILEPATH "The CUDA compiler" FORCE)
endif()

execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE listing)
string(REGEX MATCHALL "[0-9]+" known_architectures "${listing}")
list(SORT known_architectures COMPARE NATURAL)

# Machine code for each generation from Turing to Blackwell that this nvcc knows (it also runs on
# later minor versions). Any other card from Hopper on, such as 11.0, compiles Hopper's PTX.
function(surfheat_all_architectures result)
  set(architectures "")
  foreach(architecture 75 80 90 100 120)
    if(architecture IN_LIST known_architectures)
      list(APPEND architectures "${architecture}-real")
    endif()
  endforeach()
  set(${result} ${architectures} 90-virtual PARENT_SCOPE)
endfunction()

# For each card, the newest that this nvcc knows and that the card runs. CMake's own "native" is an error
# where there is no card, or where nvcc does not know it.
function(surfheat_native_architectures result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE listing
                  RESULT_VARIABLE status ERROR_QUIET)
  set(architectures "")
  if(status EQUAL 0)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${listing}")
    list(TRANSFORM cards REPLACE "\\." "")
    foreach(card IN LISTS cards)
      set(best "")
      foreach(architecture IN LISTS known_architectures)
        if(architecture GREATER_EQUAL 75 AND architecture LESS_EQUAL card)
          set(best ${architecture})
        endif()
      endforeach()
      list(APPEND architectures ${best})
    endforeach()
    list(REMOVE_DUPLICATES architectures)
  elseif(EXISTS /dev/nvidiactl)
    # There is a card, but no way to ask which.
    surfheat_all_architectures(architectures)
  endif()
  set(${result} "${architectures}" PARENT_SCOPE)
endfunction()

# Only a user's own choice is cached, so each configuring sees the cards that are there by then.
if(NOT CMAKE_CUDA_ARCHITECTURES)
  if(NOT "$ENV{CUDAARCHS}" STREQUAL "")
    set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}" CACHE STRING "CUDA architectures" FORCE)
  elseif(SURFHEAT_NATIVE_GPU)
    surfheat_native_architectures(CMAKE_CUDA_ARCHITECTURES)
  else()
    surfheat_all_architectures(CMAKE_CUDA_ARCHITECTURES)
  endif()
endif()
if(NOT CMAKE_CUDA_ARCHITECTURES)
  message(STATUS "surfheat: building for the CPU only, because this machine has no NVIDIA GPU of compute "
                 "capability 7.5 or later. To build for another machine's, set CUDAARCHS.")
  return()
endif()

enable_language(CUDA)
find_package(CUDAToolkit 12 REQUIRED)
set(SURFHEAT_HAS_CUDA ON)
message(STATUS "surfheat: building with CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
