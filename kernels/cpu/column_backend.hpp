#pragma once

#include "kernels/device.hpp"

namespace surfheat::cpu {

std::unique_ptr<ColumnBackend> load_columns(const PackedOperator& packed, Precision precision);

}  // namespace surfheat::cpu
