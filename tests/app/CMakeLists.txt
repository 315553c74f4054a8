# The program is tested from outside, in Python, so that h5py reads its results independently.

function(has_h5py verdict python)
  execute_process(COMMAND "${python}" -c "import h5py, numpy, PIL" RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${verdict} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(SURFHEAT_PYTHON_WITH_H5PY python3 VALIDATOR has_h5py REQUIRED
             DOC "A Python that can import h5py, numpy and Pillow")

surfheat_add_python_tests(Program "${SURFHEAT_PYTHON_WITH_H5PY}")

# ASan cannot start under a limit on memory, nor in a library whose user is built without it.
# Nobody packages such a build.
if(SURFHEAT_IS_SANITIZED)
  set_tests_properties(Program.Limits Program.InstalledLibrary Program.Package PROPERTIES DISABLED ON)
endif()
