#pragma once

#include <filesystem>

namespace surfheat {

/// Throws BadInput if the header of a mesh file declares more than the limits allow, which spares
/// reading gigabytes to learn it. It passes whatever it does not understand: the reader judges
/// that.
void require_declared_size_within_limits(const std::filesystem::path& file);

}  // namespace surfheat
