# With SURFHEAT_SANITIZE, all that follows is built with ASan and UBSan. Sets SURFHEAT_HAS_FUZZER.

set(SURFHEAT_HAS_FUZZER OFF)
if(NOT SURFHEAT_SANITIZE)
  return()
endif()
if(SURFHEAT_HAS_CUDA)
  message(FATAL_ERROR "SURFHEAT_SANITIZE needs -DSURFHEAT_CUDA=OFF: ASan takes addresses that the driver needs.")
endif()

# Each target is one unit, so that templates are instrumented once and not in every file.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)

# GCC leaves float-cast-overflow out of "undefined".
set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
add_compile_options(${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(${sanitizers})
# An index past a container's size, but within its capacity, is no fault to ASan.
add_compile_definitions(_GLIBCXX_ASSERTIONS)

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(SURFHEAT_HAS_FUZZER ON)
  # Clang reports a deprecation inside GCC's standard library at each stable sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
