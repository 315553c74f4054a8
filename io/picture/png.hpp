#pragma once

#include <filesystem>
#include <string>

#include "kernels/render/colour.hpp"

namespace surfheat {

/// It has an alpha channel only if some pixel needs one.
std::string png_bytes(const RgbaImage& picture);

/// Replaces `file`, whole or not at all.
void write_png(const std::filesystem::path& file, const RgbaImage& picture);

}  // namespace surfheat
