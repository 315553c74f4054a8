#pragma once

#include <span>

namespace surfheat {

/// A TrueType file, built into the program so that it needs no font where it runs.
std::span<const unsigned char> font_data();

}  // namespace surfheat
