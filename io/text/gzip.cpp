#include "io/text/gzip.hpp"

#include <fmt/format.h>
#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <new>
#include <utility>

#include "core/errors.hpp"
#include "core/memory.hpp"
#include "core/raw_vector.hpp"
#include "io/text/files.hpp"

namespace surfheat {
namespace {

constexpr std::size_t block_size = std::size_t{1} << 16;

/// Meshes and tables pack to a third or a tenth. Only small ones, of nearly all zeros, do better.
constexpr std::size_t max_ratio = 100;
constexpr std::size_t always_unpacked = 100'000'000;

/// Calls `inflate` once, and drops from `in` and `out` what it has used.
int advance(z_stream& stream, std::string_view& in, std::span<char>& out) {
  constexpr std::size_t most = std::size_t{1} << 30;  // zlib counts in 32 bits.
  const auto in_size = static_cast<uInt>(std::min(in.size(), most));
  const auto out_size = static_cast<uInt>(std::min(out.size(), most));
  stream.next_in = reinterpret_cast<const Bytef*>(in.data());
  stream.avail_in = in_size;
  stream.next_out = reinterpret_cast<Bytef*>(out.data());
  stream.avail_out = out_size;
  const int status = inflate(&stream, in_size == in.size() ? Z_FINISH : Z_NO_FLUSH);
  in.remove_prefix(in_size - stream.avail_in);
  out = out.subspan(out_size - stream.avail_out);
  return status;
}

}  // namespace

bool is_gzip(std::string_view bytes) {
  return bytes.starts_with("\x1f\x8b");
}

struct Inflater::Stream : z_stream {};

Inflater::Inflater(std::filesystem::path file, std::string_view packed)
    : file_(std::move(file)), packed_(packed), stream_(std::make_unique<Stream>()) {
  constexpr int either_wrapper = 32;
  if (inflateInit2(stream_.get(), MAX_WBITS + either_wrapper) != Z_OK) {
    throw std::bad_alloc();
  }
}

Inflater::Inflater(const InputFile& packed) : Inflater(packed.file(), {}) {
  source_ = &packed;
  refill();
}

void Inflater::refill() {
  constexpr std::size_t magic_size = 2;  // Of a further member.
  if (source_ != nullptr && packed_.size() < magic_size) {
    block_start_ += block_.size() - packed_.size();
    block_ = source_->read(block_start_, 4 * block_size);
    packed_ = block_;
  }
}

Inflater::~Inflater() {
  inflateEnd(stream_.get());
}

std::size_t Inflater::read(std::span<char> out) {
  const std::size_t wanted = out.size();
  while (!out.empty() && !ended_) {
    const int status = advance(*stream_, packed_, out);
    refill();
    if (status == Z_STREAM_END) {
      ended_ = !is_gzip(packed_);
      inflateReset(stream_.get());
    } else if (status != Z_OK && status != Z_BUF_ERROR) {
      throw BadInput(file_, fmt::format("its compressed data is corrupt ({})",
                                        stream_->msg != nullptr ? stream_->msg : zError(status)));
    } else if (packed_.empty() && !out.empty()) {
      throw BadInput(file_, "is truncated: its compressed data ends early");
    }
  }
  return wanted - out.size();
}

std::size_t Inflater::finish() {
  std::string block(block_size, '\0');
  std::size_t passed = 0;
  while (!ended_) {
    passed += read(block);
  }
  return passed;
}

std::optional<std::size_t> inflate_at_once(std::string_view packed, std::span<char> room) {
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> state(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  if (!state) {
    throw std::bad_alloc();
  }
  const auto unpack =
      is_gzip(packed) ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex;
  std::size_t used = 0;
  std::size_t size = 0;
  const libdeflate_result result =
      unpack(state.get(), packed.data(), packed.size(), room.data(), room.size(), &used, &size);
  if (result != LIBDEFLATE_SUCCESS || is_gzip(packed.substr(used))) {
    return std::nullopt;
  }
  return size;
}

std::string inflated(const std::filesystem::path& file, std::string_view packed, std::size_t most) {
  Inflater inflater(file, packed);
  std::string bytes;
  std::string block(block_size, '\0');
  while (const std::size_t size = inflater.read(block)) {
    if (bytes.size() + size > most) {
      throw BadInput(file, fmt::format("unpacks to more than {}, the limit for {} of compressed "
                                       "data; if it is sound, unpack it first",
                                       bytes_text(static_cast<double>(most)),
                                       bytes_text(static_cast<double>(packed.size()))));
    }
    if (bytes.size() + size > bytes.capacity() && bytes.size() > always_unpacked) {
      require_memory(static_cast<double>(bytes.size()), file.string() + ": unpacking it",
                     "use a smaller file, or give it more");
    }
    bytes.append(block, 0, size);
  }
  return bytes;
}

std::string read_unpacked(const std::filesystem::path& file) {
  std::string bytes = read_bytes(file);
  if (has_extension(file, ".gz") && is_gzip(bytes)) {
    return inflated(file, bytes, std::max(always_unpacked, max_ratio * bytes.size()));
  }
  return bytes;
}

std::string deflated(std::string_view bytes, DeflateWrapper wrapper) {
  constexpr int fastest = 1;
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> state(
      libdeflate_alloc_compressor(fastest), libdeflate_free_compressor);
  if (!state) {
    throw std::bad_alloc();
  }
  const auto pack =
      wrapper == DeflateWrapper::gzip ? libdeflate_gzip_compress : libdeflate_zlib_compress;
  // Left unset, as most of it may never be touched. Gzip's wrapper is the longer one.
  RawVector<char> room(libdeflate_gzip_compress_bound(state.get(), bytes.size()));
  return {room.data(), pack(state.get(), bytes.data(), bytes.size(), room.data(), room.size())};
}

}  // namespace surfheat
