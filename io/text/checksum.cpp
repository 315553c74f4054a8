#include "io/text/checksum.hpp"

#include <fmt/core.h>
#include <libdeflate.h>

#include <algorithm>
#include <fstream>
#include <vector>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "io/text/files.hpp"

namespace surfheat {

std::uint32_t checksum(std::string_view bytes, std::uint32_t so_far) {
  // Given a null pointer, the library would start anew.
  return bytes.empty() ? so_far : libdeflate_crc32(so_far, bytes.data(), bytes.size());
}

std::string first_bytes(const std::filesystem::path& file, std::size_t count) {
  std::string bytes(count, '\0');
  std::ifstream stream(file, std::ios::binary);
  stream.read(bytes.data(), std::ssize(bytes));
  bytes.resize(stream.gcount());
  return bytes;
}

std::string file_digest(const std::filesystem::path& file) {
  constexpr std::size_t block_size = std::size_t{1} << 22U;
  // Stays in the cache between reading and summing.
  constexpr std::size_t piece_size = std::size_t{1} << 16U;
  require_readable(file);
  const std::size_t size = std::filesystem::file_size(file);
  std::vector<std::uint32_t> sums(chunk_count(size, block_size));
  parallel_chunks(size, block_size, [&](std::size_t begin, std::size_t end) {
    std::ifstream stream(file, std::ios::binary);
    stream.seekg(static_cast<std::streamoff>(begin));
    std::uint32_t& sum = sums[begin / block_size];
    std::string piece;
    for (std::size_t at = begin; at < end; at += piece.size()) {
      piece.resize(std::min(piece_size, end - at));
      if (!stream.read(piece.data(), std::ssize(piece))) {
        throw BadInput(file, "cannot be read to its end: it has changed, or its disk has failed");
      }
      sum = checksum(piece, sum);
    }
  });
  // FNV-1a, over the blocks' sums.
  std::uint64_t digest = 0xCBF2'9CE4'8422'2325;
  for (const std::uint32_t sum : sums) {
    digest = (digest ^ sum) * 0x100'0000'01B3;
  }
  return fmt::format("{}-{:016x}", size, digest);
}

}  // namespace surfheat
