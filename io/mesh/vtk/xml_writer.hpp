#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>

#include "io/mesh/vtk/array_source.hpp"

namespace surfheat::vtk {

/// What VTK's XML formats call each ScalarType, in the order of the enumerators.
inline constexpr std::array<std::string_view, 10> xml_type_names{
    "Int8", "UInt8", "Int16", "UInt16", "Int32", "UInt32", "Int64", "UInt64", "Float32", "Float64"};

enum class GridType { poly_data, unstructured_grid };

/// Writes a .vtp or a .vtu, with the field data first. Binary arrays are base64, which keeps the
/// file well-formed XML.
void write_xml(const std::filesystem::path& file, const MeshOutput& output, GridType type,
               bool ascii);

}  // namespace surfheat::vtk
