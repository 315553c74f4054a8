# What every target of the project shares.

find_program(SURFHEAT_CCACHE ccache)

function(surfheat_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}")
  # CMake 3.25 knows no CUDA standard 20, so .cu files and the headers that they include are C++17.
  set_target_properties(
    ${target}
    PROPERTIES CXX_EXTENSIONS OFF
               CXX_SCAN_FOR_MODULES OFF
               CUDA_STANDARD 17
               CUDA_RUNTIME_LIBRARY Static
               COMPILE_WARNING_AS_ERROR ${SURFHEAT_WARNINGS_AS_ERRORS})
  # Multiply-adds are fused only where the source says so, which makes the CPU and the GPU round alike.
  target_compile_options(
    ${target}
    PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion;-Wno-sign-conversion>"
            "$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers;-ffp-contract=off>"
            "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--generate-line-info;-Xcompiler=-Wall,-Wextra>")
  if(SURFHEAT_CCACHE)
    set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "${SURFHEAT_CCACHE}"
                                               CUDA_COMPILER_LAUNCHER "${SURFHEAT_CCACHE}")
  endif()
endfunction()

# surfheat_add_library(NAME PATTERN...): a static library of the files that match.
function(surfheat_add_library target)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${target} STATIC ${sources})
  surfheat_configure_target(${target})
  target_link_libraries(${target} PRIVATE fmt::fmt)
endfunction()

# surfheat_add_program(NAME PATTERN...): a program at the top of the build folder.
function(surfheat_add_program target)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${target} ${sources})
  surfheat_configure_target(${target})
  target_link_libraries(${target} PRIVATE fmt::fmt)
  target_link_options(${target} PRIVATE "LINKER:--as-needed")
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endfunction()
