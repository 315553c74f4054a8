#pragma once

#include <memory>

#include "kernels/field_comparison.hpp"

namespace surfheat::cpu {

std::unique_ptr<FieldComparison> load_comparison(const VertexMatching& matching);

}  // namespace surfheat::cpu
