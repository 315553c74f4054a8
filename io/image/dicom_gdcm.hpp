#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "io/image/dicom_elements.hpp"

// GDCM does the parsing and decoding, in child processes: it aborts on some damaged files.

namespace surfheat {

/// Throws BadInput unless every element up to the end of the pixel data is whole.
std::vector<DicomElements> read_dicom_elements(std::span<const std::filesystem::path> files);

/// Calls `use(i, frames)`, on any thread, with the stored values of all the frames of each file, in
/// this machine's byte order. Throws BadInput.
void read_dicom_frames(std::span<const DicomElements> files,
                       const std::function<void(std::size_t, std::string_view)>& use);

}  // namespace surfheat
