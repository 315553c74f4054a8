#pragma once

#include <string>
#include <string_view>

#include "io/mesh/gifti_file.hpp"
#include "io/text/output_file.hpp"

namespace surfheat {

/// Each array's type must be uint8, int32 or float32, and be able to hold its values.
void write_gifti_file(OutputFile& out, const GiftiFile& content, bool ascii);

// The parts of a file, for a caller that has only some of the values at a time.

std::string gifti_opening(const GiftiFile& outline);
/// `bytes` has the values: little-endian, and row after row.
std::string packed_gifti_array(const GiftiArray& outline, std::string_view bytes);
inline constexpr std::string_view gifti_closing = "</GIFTI>\n";

}  // namespace surfheat
