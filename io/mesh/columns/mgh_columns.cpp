#include <optional>
#include <utility>

#include "io/image/grids.hpp"
#include "io/image/mgh.hpp"
#include "io/mesh/columns/column_formats.hpp"
#include "io/text/binary.hpp"
#include "io/text/gzip.hpp"
#include "io/text/input_file.hpp"
#include "io/text/packed_numbers.hpp"
#include "kernels/raw_vector.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

constexpr std::endian mgh_order = std::endian::big;

/// Each frame is a column. Old files spread the vertices over all three axes.
class MghColumnReader : public ColumnReader {
 public:
  explicit MghColumnReader(const std::filesystem::path& file) : file_(file) {
    if (is_gzip(file_.read(0, 2))) {
      inflater_.emplace(file_);
    }
    ColumnLayout layout{.format = ColumnFormat::mgh, .mgh_header = take(mgh_header_size)};
    const MghHeader header = parse_mgh_header(file, layout.mgh_header);
    const auto [width, height, depth, frames] = header.size;
    type_ = header.type;
    layout.mgh_shape = {width, height, depth};
    layout.rows = checked_voxel_count(file, {width, height, depth});
    frame_size_ = layout.rows * size_of(type_);
    const std::size_t most = file_.size() * (inflater_ ? max_inflation : 1);
    if (most < mgh_header_size ||
        checked_voxel_count(file, {frames}) > (most - mgh_header_size) / frame_size_) {
      refuse_as_short();
    }
    layout.names.resize(frames);
    set_layout(file, std::move(layout));
  }

 private:
  [[noreturn]] void refuse_as_short() const {
    throw InputError(file_.file(),
                     "is truncated, or its header is wrong: it ends before its last value");
  }

  /// Fewer bytes at the end.
  std::string take(std::size_t size) {
    if (!inflater_) {
      return file_.read(std::exchange(position_, position_ + size), size);
    }
    std::string bytes(size, '\0');
    bytes.resize(inflater_->read(bytes));
    return bytes;
  }

  void read_values(std::size_t first, std::span<DataArray> columns) override {
    // Packed frames can only be had in turn. Others are read on all threads.
    RawVector<char> unpacked(inflater_ ? columns.size() * frame_size_ : 0);
    if (inflater_ && inflater_->read(unpacked) < unpacked.size()) {
      refuse_as_short();
    }
    const auto read_column = [&](std::size_t i) {
      const std::string plain =
          inflater_ ? "" : file_.read(position_ + i * frame_size_, frame_size_);
      const std::string_view frame =
          inflater_ ? std::string_view(&unpacked[i * frame_size_], frame_size_) : plain;
      columns[i].type = type_;
      columns[i].values.resize(layout().rows);
      unpack_numbers(frame, type_, mgh_order, columns[i].values);
    };
    parallel_for(columns.size(), read_column, 1);
    position_ += columns.size() * frame_size_;
    if (first + columns.size() == layout().names.size()) {
      read_tail();
    }
  }

  /// The scan's parameters, such as TR, and tags. Reading to the end verifies the checksum.
  void read_tail() {
    constexpr std::size_t block_size = std::size_t{1} << 16;
    std::string tail;
    for (std::string block = take(block_size); !block.empty(); block = take(block_size)) {
      tail += block;
    }
    set_mgh_tail(std::move(tail));
  }

  InputFile file_;
  std::optional<Inflater> inflater_;
  /// Of the next byte, in a file that is not packed.
  std::size_t position_ = 0;
  ScalarType type_ = ScalarType::float32;
  std::size_t frame_size_ = 0;
};

/// The data's own header, or one with FreeSurfer's default geometry; in either case for float32.
std::string header_for(const ColumnLayout& layout) {
  constexpr int version = 1;
  constexpr int float32_code = 3;
  const bool is_kept = layout.format == ColumnFormat::mgh;
  const auto [width, height, depth] =
      is_kept ? layout.mgh_shape : std::array{static_cast<int>(layout.rows), 1, 1};
  std::string header;
  BinaryWriter writer(header, mgh_order);
  for (const int number :
       {version, width, height, depth, static_cast<int>(layout.names.size()), float32_code}) {
    writer.write(number);
  }
  if (is_kept) {
    header.append(layout.mgh_header, header.size());
    return header;
  }
  writer.write(std::int32_t{0});  // Degrees of freedom.
  writer.write(std::int16_t{1});  // The geometry follows: a voxel's size, three axes, the centre.
  for (const int number : {1, 1, 1, -1, 0, 0, 0, 0, -1, 0, 1, 0, 0, 0, 0}) {
    writer.write(static_cast<float>(number));
  }
  header.resize(mgh_header_size);
  return header;
}

class MghColumnWriter : public ColumnWriter {
 public:
  MghColumnWriter(ByteSink out, const ColumnLayout& layout)
      : out_(std::move(out)), layout_(layout) {
    out_(header_for(layout));
  }

  void write(std::span<DataArray> columns) override {
    const std::size_t frame_size = layout_.rows * sizeof(float);
    bytes_.resize(columns.size() * frame_size);
    const auto pack = [&](std::size_t i) {
      pack_floats(columns[i].values, mgh_order, std::span(bytes_).subspan(i * frame_size));
    };
    parallel_for(columns.size(), pack, 1);
    out_({bytes_.data(), bytes_.size()});
  }

  void finish() override {
    constexpr std::size_t scan_parameters = 5;
    out_(layout_.format == ColumnFormat::mgh ? layout_.mgh_tail
                                             : std::string(scan_parameters * sizeof(float), '\0'));
  }

 private:
  ByteSink out_;
  const ColumnLayout& layout_;
  RawVector<char> bytes_;
};

}  // namespace

std::unique_ptr<ColumnReader> open_mgh_columns(const std::filesystem::path& file) {
  return std::make_unique<MghColumnReader>(file);
}

std::unique_ptr<ColumnWriter> mgh_column_writer(ByteSink out, const ColumnLayout& layout) {
  return std::make_unique<MghColumnWriter>(std::move(out), layout);
}

}  // namespace surfheat
