#pragma once

#include <filesystem>
#include <optional>

#include "io/mesh/columns/column_reader.hpp"

// What a file's name says of the per-vertex data in it.

namespace surfheat {

std::filesystem::path without_gz(const std::filesystem::path& file);

/// None for curv, which has no extension of its own.
std::optional<ColumnFormat> column_format_named_by(const std::filesystem::path& file);

bool has_cifti_name(const std::filesystem::path& file);

/// The format in which to write data of this layout. Throws BadInput if the name asks for none,
/// or for one that cannot hold the columns.
ColumnFormat column_format_to_write(const std::filesystem::path& file, const ColumnLayout& layout);

/// Such as "FreeSurfer curv".
std::string_view name_of(ColumnFormat format);

}  // namespace surfheat
