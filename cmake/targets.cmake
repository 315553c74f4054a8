# What every target of the project shares.

find_program(SURFHEAT_CCACHE ccache)

# For CMAKE_UNITY_BUILD. Larger units would save little more, and leave cores idle.
if(NOT DEFINED CMAKE_UNITY_BUILD_BATCH_SIZE)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
endif()

function(surfheat_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/core/include"
                                              "${PROJECT_SOURCE_DIR}/api/include")
  set_target_properties(
    ${target}
    PROPERTIES CXX_EXTENSIONS OFF
               CXX_SCAN_FOR_MODULES OFF
               CUDA_RUNTIME_LIBRARY Static
               COMPILE_WARNING_AS_ERROR ${SURFHEAT_WARNINGS_AS_ERRORS})
  # Multiply-adds are fused only where the source says so, which makes the CPU and the GPU round alike.
  target_compile_options(
    ${target}
    PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion;-Wno-sign-conversion>"
            "$<$<COMPILE_LANGUAGE:CXX>:-Wno-missing-field-initializers;-ffp-contract=off>"
            "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--generate-line-info;-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers>")
  # CMake 3.25 knows no CUDA standard 20. The other two let device code be lambdas, and use std::array.
  target_compile_options(${target}
                         PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;--extended-lambda;--expt-relaxed-constexpr>")
  if(CMAKE_UNITY_BUILD)
    # There, each file sees the private names of those before it, and GCC takes it for a header.
    target_compile_options(
      ${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-shadow>"
                        "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wshadow=local;-Wno-subobject-linkage>")
  endif()
  # The shared library links the same objects as the program. It exports none of their functions, so
  # calls between them may still be inlined.
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fPIC;-fno-semantic-interposition>"
                                           "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fPIC>")
  # A project that fetches surfheat may have chosen no build type, which would make it many times slower.
  target_compile_options(${target} PRIVATE "$<$<CONFIG:>:-O2;-DNDEBUG>")
  if(SURFHEAT_HAS_CUDA)
    target_compile_definitions(${target} PRIVATE SURFHEAT_HAS_CUDA)
  endif()
  if(SURFHEAT_CCACHE)
    # Without this setting, ccache keeps nothing that uses a precompiled header.
    set(launcher env CCACHE_SLOPPINESS=pch_defines,time_macros "${SURFHEAT_CCACHE}")
    set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "${launcher}"
                                               CUDA_COMPILER_LAUNCHER "${launcher}")
  endif()
endfunction()

# surfheat_add_precompiled(NAME HEADER...): headers for `surfheat_use_precompiled`. Reading the standard
# library's anew would be much of the time that a typical file takes. GCC forgets the diagnostic pragmas in
# them, so a false -Warray-bounds may show where a long std::string is moved.
function(surfheat_add_precompiled target)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp")
  file(CONFIGURE OUTPUT "${source}" CONTENT "")
  add_library(${target} OBJECT "${source}")
  surfheat_configure_target(${target})
  target_link_libraries(${target} PRIVATE fmt::fmt)
  set(headers
      algorithm array chrono cmath cstdint cstring filesystem functional limits map memory numbers numeric optional
      set span stdexcept string string_view unordered_map utility variant vector fmt/format.h ${ARGN})
  list(TRANSFORM headers REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
  target_precompile_headers(${target} PRIVATE ${headers})
endfunction()

function(surfheat_use_precompiled target precompiled)
  set_target_properties(${target} PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM ${precompiled})
endfunction()

surfheat_add_precompiled(surfheat_common_headers)

# surfheat_add_library(NAME PATTERN...): a static library of the files that match.
function(surfheat_add_library target)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${target} STATIC ${sources})
  # Later CMakes would join these too, which nothing tests.
  list(FILTER sources INCLUDE REGEX "\\.cu$")
  set_property(SOURCE ${sources} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  surfheat_configure_target(${target})
  surfheat_use_precompiled(${target} surfheat_common_headers)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  # Coverage of anything but the parsers would slow the tests, and lead the fuzzer astray.
  if(SURFHEAT_HAS_FUZZER AND target MATCHES "^surfheat_(io_|model$)")
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endfunction()

# surfheat_add_for_gpu(TARGET NAME SOURCE...): compiles these sources of a target a second time, as CUDA.
# kernels/bulk/loops.hpp explains why. They share one unit, since nvcc takes long over the headers.
function(surfheat_add_for_gpu target name)
  if(SURFHEAT_HAS_CUDA)
    set(unit "${CMAKE_CURRENT_BINARY_DIR}/${name}.cu")
    list(TRANSFORM ARGN REPLACE "(.+)" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\1\"\n" OUTPUT_VARIABLE includes)
    list(JOIN includes "" text)
    file(CONFIGURE OUTPUT "${unit}" CONTENT "@text@" @ONLY)
    target_sources(${target} PRIVATE "${unit}")
    set_property(SOURCE "${unit}" PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endfunction()

# surfheat_add_program(NAME PATTERN...): a program at the top of the build folder.
function(surfheat_add_program target)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${target} ${sources})
  surfheat_configure_target(${target})
  surfheat_use_precompiled(${target} surfheat_common_headers)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  target_link_options(${target} PRIVATE "LINKER:--as-needed")
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endfunction()
