#pragma once

#include <filesystem>
#include <span>
#include <string_view>

namespace surfheat {

/// The bytes that removing these files would give back to the disk.
double space_held_by(std::span<const std::filesystem::path> files);

/// Throws BadInput if the disk that holds `target`, or will hold it, has no room for `bytes`,
/// even with the `given_back` that are freed first. A disk that does not tell its size passes.
void require_disk_space(const std::filesystem::path& target, double bytes, double given_back,
                        std::string_view advice);

}  // namespace surfheat
