#include "io/text/gzip_writer.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <new>

namespace surfheat {

GzipWriter::GzipWriter(OutputFile& output, GzipRepeats repeats)
    : output_(&output), stream_(new z_stream{}, [](z_stream* stream) {
        deflateEnd(stream);
        delete stream;
      }) {
  constexpr int with_gzip_wrapper = MAX_WBITS + 16;
  constexpr int memory_level = 8;
  if (deflateInit2(stream_.get(), Z_BEST_SPEED, Z_DEFLATED, with_gzip_wrapper, memory_level,
                   repeats == GzipRepeats::runs ? Z_RLE : Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

void GzipWriter::write(std::string_view bytes) {
  constexpr std::size_t most = std::size_t{1} << 30;  // zlib counts in 32 bits.
  for (std::size_t at = 0; at < bytes.size(); at += most) {
    pack(bytes.substr(at, most), Z_NO_FLUSH);
  }
}

void GzipWriter::finish() {
  pack({}, Z_FINISH);
}

void GzipWriter::pack(std::string_view bytes, int flush) {
  std::array<char, 1 << 16> room;
  stream_->next_in = reinterpret_cast<const Bytef*>(bytes.data());
  stream_->avail_in = static_cast<uInt>(bytes.size());
  do {
    stream_->next_out = reinterpret_cast<Bytef*>(room.data());
    stream_->avail_out = room.size();
    deflate(stream_.get(), flush);
    output_->write({room.data(), room.size() - stream_->avail_out});
  } while (stream_->avail_out == 0);
}

}  // namespace surfheat
