#include "io/text/gzip_writer.hpp"

#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#include <memory>
#include <new>
#include <stdexcept>
#include <vector>

#include "kernels/parallel.hpp"

namespace surfheat {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t least_piece_size = std::size_t{1} << 17;

/// RFC 1952: deflate, with no name and no time, from an unknown system.
constexpr std::string_view gzip_header = "\x1f\x8b\x08\0\0\0\0\0\0\xff"sv;
/// RFC 1951: a last block that is empty.
constexpr std::string_view last_block = "\x03\0"sv;

}  // namespace

GzipWriter::GzipWriter(OutputFile& output, std::string_view filler, GzipRepeats repeats)
    : output_(&output), repeats_(repeats) {
  while (filler_.size() < least_piece_size) {
    filler_ += filler;
  }
  packed_filler_ = pack(filler_);
  output_->write(gzip_header);
}

void GzipWriter::write(std::string_view bytes) {
  const std::size_t piece_size = filler_.size();
  std::vector<Piece> pieces(chunk_count(bytes.size(), piece_size));
  parallel_chunks(bytes.size(), piece_size, [&](std::size_t begin, std::size_t end) {
    const std::string_view piece = bytes.substr(begin, end - begin);
    pieces[begin / piece_size] = piece == filler_ ? packed_filler_ : pack(piece);
  });
  for (const Piece& piece : pieces) {
    output_->write(piece.packed);
    checksum_ = static_cast<std::uint32_t>(
        crc32_combine(checksum_, piece.checksum, static_cast<z_off_t>(piece.size)));
    size_ += piece.size;
  }
}

void GzipWriter::finish() {
  std::string trailer(last_block);
  ValueWriter(trailer, std::endian::little).put(checksum_).put(static_cast<std::uint32_t>(size_));
  output_->write(trailer);
}

/// A flush ends the piece on a whole byte without ending the stream, so pieces can be joined.
GzipWriter::Piece GzipWriter::pack(std::string_view bytes) const {
  constexpr int memory_level = 8;
  constexpr std::size_t flush_size = 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, memory_level,
                   repeats_ == GzipRepeats::runs ? Z_RLE : Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, decltype(&deflateEnd)> closer(&stream, deflateEnd);
  std::string room(deflateBound(&stream, bytes.size()) + flush_size, '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = static_cast<uInt>(room.size());
  if (deflate(&stream, Z_SYNC_FLUSH) != Z_OK || stream.avail_out == 0) {
    throw std::runtime_error("zlib could not compress the data");
  }
  return {room.substr(0, stream.total_out), libdeflate_crc32(0, bytes.data(), bytes.size()),
          bytes.size()};
}

}  // namespace surfheat
