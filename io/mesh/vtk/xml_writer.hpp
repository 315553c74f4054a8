#pragma once

#include <filesystem>

#include "io/mesh/vtk/array_source.hpp"

namespace surfheat::vtk {

enum class GridType { poly_data, unstructured_grid };

/// Writes a .vtp or a .vtu, with the field data first. Binary arrays are base64, which keeps the
/// file well-formed XML. A .vtu has its texts as numbers, because meshio refuses strings.
void write_xml(const std::filesystem::path& file, const MeshOutput& output, GridType type,
               bool ascii);

}  // namespace surfheat::vtk
