# The program is tested from outside, in Python, so that h5py reads its results independently.

function(has_h5py verdict python)
  execute_process(COMMAND "${python}" -c "import h5py, numpy, PIL" RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${verdict} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(SURFHEAT_PYTHON_WITH_H5PY python3 VALIDATOR has_h5py REQUIRED
             DOC "A Python that can import h5py, numpy and Pillow")

# One test for each class, so that they run side by side and a skipped one shows. A class whose name
# ends in "Test" is only a base.
file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script IN LISTS scripts)
  file(STRINGS "${script}" classes REGEX "^class ")
  list(TRANSFORM classes REPLACE "^class ([A-Za-z0-9]+).*" "\\1")
  list(FILTER classes EXCLUDE REGEX "Test$")
  foreach(class IN LISTS classes)
    add_test(NAME Program.${class} COMMAND "${SURFHEAT_PYTHON_WITH_H5PY}" -B "${script}" ${class})
    set_tests_properties(Program.${class} PROPERTIES ENVIRONMENT "SURFHEAT=$<TARGET_FILE:surfheat>"
                                                     SKIP_REGULAR_EXPRESSION "\nOK \\(skipped=")
  endforeach()
endforeach()

# ASan cannot start under a limit on memory, nor in a library whose user is built without it.
# Nobody packages such a build.
if(SURFHEAT_SANITIZE)
  set_tests_properties(Program.Limits Program.InstalledLibrary Program.Package PROPERTIES DISABLED ON)
endif()
