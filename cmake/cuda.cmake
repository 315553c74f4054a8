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

# Machine code for each generation from Turing to Blackwell that this nvcc knows (it also runs on
# later minor versions), and PTX of the newest for cards still to come.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known_code)
  set(architectures "")
  foreach(architecture 75 80 90 100 120)
    if(known_code MATCHES "sm_${architecture}\n")
      list(APPEND architectures "${architecture}-real")
      set(newest ${architecture})
    endif()
  endforeach()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures} "${newest}-virtual" CACHE STRING "CUDA architectures")
endif()

enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(SURFHEAT_HAS_CUDA ON)
message(STATUS "surfheat: building with CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
