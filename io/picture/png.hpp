#pragma once

#include <filesystem>

#include "kernels/render/colour.hpp"

namespace surfheat {

/// Replaces `file`, whole or not at all. It has an alpha channel only if some pixel needs one.
void write_png(const std::filesystem::path& file, const RgbaImage& picture);

}  // namespace surfheat
