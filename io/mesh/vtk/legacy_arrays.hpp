#pragma once

#include <cstddef>
#include <string>

#include "io/mesh/vtk/field_data.hpp"
#include "io/mesh/vtk/legacy_scanner.hpp"

// The parts of a legacy VTK file that hold arrays. Each function starts after the keyword.

namespace surfheat::vtk {

/// The name of a type, and then that many numbers. Text keeps all its digits, whatever the type.
std::vector<double> read_typed_numbers(LegacyScanner& in, std::size_t rows, std::size_t components);

void read_field(LegacyScanner& in, FieldData& arrays);

/// SCALARS, VECTORS and their like, for that many points or cells. `keyword` is in lower case.
/// Returns false if it starts no such thing.
bool read_attribute(LegacyScanner& in, const std::string& keyword, std::size_t rows,
                    FieldData& arrays);

}  // namespace surfheat::vtk
