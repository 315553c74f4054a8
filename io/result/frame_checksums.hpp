#pragma once

// After a power cut, result.vtkhdf may count frames whose values never reached the disk. Their
// checksums tell those from the ones that did. Private to this folder.

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "io/hdf5/library.hpp"

namespace surfheat {

/// A dataset with a row for each frame. A result need not have it.
inline constexpr const char* checksum_table = "FrameChecksums";

/// The CRC-32 of the time, and then of each field.
std::int64_t frame_checksum(double time, const std::vector<std::span<const double>>& fields);

/// Whether it is volume.vtkhdf, and not result.vtkhdf.
bool holds_volume(const H5::H5File& file);

/// One frame of a field, in either. Throws hdf5::Error, or an H5::Exception.
std::vector<double> stored_field(const H5::H5File& file, std::int64_t frame,
                                 const std::string& name);

/// How many of the frames that the file counts are sound: the first `synced`, and those after them
/// up to the first that its checksum does not vouch for.
std::size_t count_sound_frames(const H5::H5File& file, std::size_t synced);

}  // namespace surfheat
