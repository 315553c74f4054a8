#include "io/mesh/columns/frame_stream.hpp"

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "core/raw_vector.hpp"
#include "io/text/binary.hpp"
#include "io/text/packed_numbers.hpp"

namespace surfheat {

FrameStream::FrameStream(const std::filesystem::path& file) : file_(file) {
  if (is_gzip(file_.read(0, 2))) {
    inflater_.emplace(file_);
  }
}

std::string FrameStream::take(std::size_t size) {
  std::string bytes = inflater_ ? std::string(size, '\0') : file_.read(position_, size);
  if (inflater_) {
    bytes.resize(inflater_->read(bytes));
  }
  position_ += bytes.size();
  return bytes;
}

void FrameStream::expect(std::size_t count, std::size_t item_size) const {
  const std::size_t most = file_.size() * (inflater_ ? max_inflation : 1);
  if (most < position_ || count > (most - position_) / item_size) {
    refuse_as_short();
  }
}

void FrameStream::read_frames(std::size_t rows, ScalarType type, std::endian order,
                              std::span<DataArray> columns) {
  const std::size_t frame_size = rows * size_of(type);
  // Packed frames can only be had in turn. Others are read on all threads.
  RawVector<char> unpacked(inflater_ ? columns.size() * frame_size : 0);
  if (inflater_ && inflater_->read(unpacked) < unpacked.size()) {
    refuse_as_short();
  }
  const auto read_column = [&](std::size_t i) {
    const std::string plain = inflater_ ? "" : file_.read(position_ + i * frame_size, frame_size);
    const std::string_view frame =
        inflater_ ? std::string_view(&unpacked[i * frame_size], frame_size) : plain;
    if (frame.size() < frame_size) {
      refuse_as_short();
    }
    columns[i].type = type;
    columns[i].values.resize(rows);
    unpack_numbers(frame, type, order, columns[i].values);
  };
  parallel_for(columns.size(), read_column, 1);
  position_ += columns.size() * frame_size;
}

void FrameStream::refuse_as_short() const {
  throw BadInput(file_.file(),
                 "is truncated, or its header is wrong: it ends before its last value");
}

}  // namespace surfheat
