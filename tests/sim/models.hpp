#pragma once

#include <string>
#include <utility>
#include <vector>

#include "sim/model/problem.hpp"

namespace surfheat::test {

/// Small problems on a unit sphere, by name, that have between them every kind of species, heat
/// capacity and control.
std::vector<std::pair<std::string, Problem>> model_problems();

}  // namespace surfheat::test
