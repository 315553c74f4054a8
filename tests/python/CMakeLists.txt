# In the Python that the module is built for, which needs what scripts/test-requirements.txt lists.

find_package(Python REQUIRED COMPONENTS Interpreter)
surfheat_add_python_tests(Python "${Python_EXECUTABLE}" "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
