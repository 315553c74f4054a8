# shellcheck shell=bash
# What the project needs from the machine, and how to get it. Sourced from the top of the checkout.
# shellcheck disable=SC2034  # The lists of packages are used where this file is sourced.

# Named as in Debian 12 and Ubuntu 24.04. pyproject.toml tells pip's users of the first two lists.
readonly program_packages=(
  g++ cmake ninja-build ccache python3 fonts-dejavu-core libcli11-dev libdeflate-dev libeigen3-dev
  libexpat1-dev libfmt-dev libfreetype-dev libgdcm-dev libgif-dev libhdf5-dev libhwy-dev
  libinsighttoolkit5-dev libopenmesh-dev libpng-dev libtbb-dev libtiff-dev libtomlplusplus-dev
  libunistring-dev libvtk9-dev nlohmann-json3-dev zlib1g-dev
)
readonly python_packages=(python3-dev python3-venv)
readonly build_packages=(
  "${program_packages[@]}" connectome-workbench groff-base libembree-dev libgtest-dev libopenblas-dev
  libopenmpi-dev libsuitesparse-dev openmpi-bin python3-h5py python3-meshio python3-nibabel
  python3-numpy python3-pil python3-pydicom python3-scipy python3-vtk9
)
readonly bundle_packages=(binutils patchelf xz-utils)
readonly deb_packages=(dpkg-dev file)
readonly lint_packages=(git python3-venv shellcheck)
# Each release formats and warns a little differently, so all contributors use this one.
readonly clang_version=22
readonly lint_tools=build/lint-tools
readonly test_tools=build/test-tools
readonly wheel_tools=build/wheel-tools

say() {
  echo "dev: $*" >&2
}

fail() {
  say "$@"
  exit 1
}

builds_cuda() {
  grep -q '"file": ".*\.cu"' "$1/compile_commands.json"
}

# is_on BUILD_FOLDER OPTION
is_on() {
  grep -qsx "$2:[A-Z]*=ON" "$1/CMakeCache.txt"
}

can_install() {
  [[ ${SURFHEAT_NO_INSTALL:-0} == 0 ]] && command -v apt-get >/dev/null
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    fail "this needs root, and there is no sudo. As root, install those packages; then try again."
  fi
}

update_package_lists() {
  [[ -z ${package_lists_updated:-} ]] || return 0
  # One broken source is no reason to stop: the others may have all that is needed.
  as_root apt-get update -qq || say "some package lists could not be updated"
  package_lists_updated=yes
}

install_packages() {
  local package missing=()
  if ! can_install; then
    say "not installing anything, as there is no apt or SURFHEAT_NO_INSTALL is set."
    say "this step needs your system's equivalents of: $*"
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f='${db:Status-Abbrev}' "$package" 2>/dev/null) == ?i* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  say "installing with apt: ${missing[*]}"
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -q --no-install-recommends --no-remove "${missing[@]}" ||
    fail "apt could not install these. They need Debian 12, Ubuntu 24.04 or later." \
      "Nothing is ever removed to make room, and Debian's ParaView conflicts with libvtk9-dev."
}

apt_offers() {
  can_install || return 1
  say "asking apt for $1"
  update_package_lists
  [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]
}

# From the system where it has this version, else from PyPI.
install_clang_tool() {
  local name=$1-$clang_version
  [[ ! -x $lint_tools/bin/$1 ]] || return 0
  if ! command -v "$name" >/dev/null && apt_offers "$name"; then
    install_packages "$name"
  fi
  if command -v "$name" >/dev/null; then
    ln -sf "$(command -v "$name")" "$lint_tools/bin/$1"
  else
    say "installing with pip, in $lint_tools: $1 $clang_version"
    "$lint_tools/bin/pip" install --quiet "$1==$clang_version.*"
  fi
}

# libFuzzer is Clang's. The linters' release is taken where the system has it, else the system's own.
install_sanitizing_compiler() {
  local suffix=-$clang_version
  command -v "clang++$suffix" >/dev/null || apt_offers "clang$suffix" || suffix=
  # LLVM's symbolizer puts names and lines into the reports.
  install_packages "clang$suffix" "libclang-rt$suffix-dev" "llvm$suffix"
  export CC=clang$suffix CXX=clang++$suffix
}

# make_environment FOLDER REQUIREMENTS [NOTE]: anew if they, the note or the Python have changed.
make_environment() {
  local python=${SURFHEAT_INTERPRETER:-python3} wanted
  wanted="$PWD ${3:-} $("$python" -c 'import sys; print(sys.base_prefix, sys.version)') $(<"$2")"
  [[ ! -f $1/installed || $(<"$1/installed") != "$wanted" ]] || return 0
  say "installing with pip, in $1: what $2 lists"
  "$python" -m venv --clear "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --requirement "$2"
  echo "$wanted" >"$1/installed"
}

# Puts the linters on PATH.
install_lint_tools() {
  install_packages "${lint_packages[@]}"
  make_environment "$lint_tools" scripts/lint-requirements.txt "clang $clang_version"
  install_clang_tool clang-format
  install_clang_tool clang-tidy
  export PATH=$PWD/$lint_tools/bin:$PATH
}
