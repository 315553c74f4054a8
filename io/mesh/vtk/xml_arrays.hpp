#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/mesh/vtk/xml_file.hpp"

// The arrays in VTK's XML formats: text, base64 or raw; inline or appended; in either byte order;
// plain or compressed.

namespace surfheat::vtk {

/// Empty unless the element is an array of numbers.
std::optional<ScalarType> number_type_of(const XmlElement& array);

/// All the values that the element holds, however many the file claims elsewhere. Text keeps all
/// its digits. Throws InputError.
std::vector<double> read_numbers(const XmlFile& xml, const XmlElement& array);
std::vector<std::string> read_strings(const XmlFile& xml, const XmlElement& array);

}  // namespace surfheat::vtk
