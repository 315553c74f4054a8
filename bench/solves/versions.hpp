#pragma once

#include <string>

namespace surfheat::bench {

/// Of CHOLMOD and OpenBLAS as they are loaded, with the kernels that OpenBLAS chose.
std::string cholmod_versions();

}  // namespace surfheat::bench
