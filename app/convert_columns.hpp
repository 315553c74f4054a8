#pragma once

#include "app/commands.hpp"

// `surfheat convert` from a result to per-vertex data alone.

namespace surfheat {

/// Whether the input is a result and the output names per-vertex data, or a flag asks for that.
bool converts_to_columns(const ConvertOptions& options);

/// Bad input throws InputError.
void convert_to_columns(const ConvertOptions& options, Console& console);

}  // namespace surfheat
