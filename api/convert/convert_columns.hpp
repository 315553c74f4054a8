#pragma once

// `surfheat convert` from a result to per-vertex data alone.
#include <surfheat/commands.hpp>

namespace surfheat {

/// Whether the input is a result and the output names per-vertex data, or a flag asks for that.
bool converts_to_columns(const Input& input, const std::filesystem::path& output,
                         const ConvertOptions& options);

/// Bad input throws BadInput.
void convert_to_columns(const Input& input, const std::filesystem::path& file,
                        const ConvertOptions& options, Context& context);

}  // namespace surfheat
