#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace surfheat {

/// The numbers as they lie in memory.
template <class Number>
std::string_view bytes_in(std::span<const Number> numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()};
}

/// The CRC-32 of gzip. `so_far` is that of the bytes before these.
std::uint32_t checksum(std::string_view bytes, std::uint32_t so_far = 0);

/// The start of a file, or nothing if it cannot be read.
std::string first_bytes(const std::filesystem::path& file, std::size_t count);

/// A short text that tells a regular file's contents from any that a person or a fault may make of
/// them, though not from a forgery. It reads on all threads. Throws BadInput.
std::string file_digest(const std::filesystem::path& file);

}  // namespace surfheat
