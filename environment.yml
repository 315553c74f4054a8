# All that the program and the Python package need to be built, without root. See docs/install.md.
name: surfheat
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc_linux-64=14
  - gxx_linux-64=14
  - cmake>=3.25
  - ninja
  - python>=3.10
  - pip
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-cudart-dev
  - cli11
  - eigen
  - expat
  - fmt
  - font-ttf-dejavu-sans-mono  # Despite its name, this holds DejaVuSans.ttf.
  - freetype
  - giflib
  - hdf5
  - libdeflate
  - libhwy
  - libitk-devel
  - liblzma-devel  # For VTK's CMake files.
  - libpng
  - libtiff
  - libunistring
  - nlohmann_json
  - tbb-devel
  - tomlplusplus
  - vtk-base
  - vtk-io-ffmpeg  # For VTK's CMake files.
  - zlib
