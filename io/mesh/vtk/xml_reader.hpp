#pragma once

#include <filesystem>

#include "io/mesh/vtk/content.hpp"

namespace surfheat::vtk {

/// A .vtp or a .vtu, whichever the file says that it is. Throws BadInput.
Content read_xml(const std::filesystem::path& file);

/// Only its field data.
FieldData read_xml_fields(const std::filesystem::path& file);

}  // namespace surfheat::vtk
