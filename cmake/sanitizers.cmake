# With SURFHEAT_SANITIZE, all that follows is built with ASan and UBSan, and with SURFHEAT_SANITIZE_THREADS, with
# ThreadSanitizer. Sets SURFHEAT_IS_SANITIZED and SURFHEAT_HAS_FUZZER.

set(SURFHEAT_IS_SANITIZED OFF)
set(SURFHEAT_HAS_FUZZER OFF)
if(NOT SURFHEAT_SANITIZE AND NOT SURFHEAT_SANITIZE_THREADS)
  return()
endif()
if(SURFHEAT_SANITIZE AND SURFHEAT_SANITIZE_THREADS)
  message(FATAL_ERROR "SURFHEAT_SANITIZE and SURFHEAT_SANITIZE_THREADS each need a build of their own.")
endif()
if(SURFHEAT_HAS_CUDA)
  message(FATAL_ERROR "A sanitizer needs -DSURFHEAT_CUDA=OFF: it takes addresses that the driver needs.")
endif()
set(SURFHEAT_IS_SANITIZED ON)
# An interpreter without the sanitizer could not load the module.
set(SURFHEAT_PYTHON OFF)

# Each target is one unit, so that templates are instrumented once and not in every file.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)

if(SURFHEAT_SANITIZE_THREADS)
  set(sanitizers -fsanitize=thread)
else()
  # GCC leaves float-cast-overflow out of "undefined".
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
  # An index past a container's size, but within its capacity, is no fault to ASan.
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()
add_compile_options(${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(${sanitizers})

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(SURFHEAT_HAS_FUZZER ${SURFHEAT_SANITIZE})
  # Clang reports a deprecation inside GCC's standard library at each stable sort.
  add_compile_options(-Wno-deprecated-declarations)
endif()
