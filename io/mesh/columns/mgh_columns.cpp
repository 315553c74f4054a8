#include <fmt/format.h>

#include <utility>

#include "core/errors.hpp"
#include "io/image/grids.hpp"
#include "io/image/mgh.hpp"
#include "io/mesh/columns/column_formats.hpp"
#include "io/mesh/columns/frame_stream.hpp"
#include "io/text/binary.hpp"

namespace surfheat {
namespace {

constexpr std::endian mgh_order = std::endian::big;

/// Each frame is a column. Old files spread the vertices over all three axes.
class MghColumnReader : public ColumnReader {
 public:
  explicit MghColumnReader(const std::filesystem::path& file) : stream_(file) {
    ColumnLayout layout{.format = ColumnFormat::mgh, .header = stream_.take(mgh_header_size)};
    const MghHeader header = parse_mgh_header(file, layout.header);
    const auto [width, height, depth, frames] = header.size;
    type_ = header.type;
    layout.shape = {width, height, depth};
    layout.rows = checked_voxel_count(file, {width, height, depth});
    stream_.expect(checked_voxel_count(file, {frames}), layout.rows * size_of(type_));
    layout.names.resize(frames);
    set_layout(file, std::move(layout));
  }

 private:
  void read_values(std::size_t first, std::span<DataArray> columns) override {
    stream_.read_frames(layout().rows, type_, mgh_order, columns);
    if (first + columns.size() == layout().names.size()) {
      read_tail();
    }
  }

  /// The scan's parameters, such as TR, and tags.
  void read_tail() {
    constexpr std::size_t block_size = std::size_t{1} << 16;
    constexpr std::size_t most_mebibytes = 128;
    std::string tail;
    for (std::string block; !(block = stream_.take(block_size)).empty();) {
      tail += block;
      if (tail.size() > most_mebibytes << 20) {
        throw BadInput(stream_.input().file(),
                       fmt::format("more than {} MiB follow its last value, which is the limit "
                                   "for tags; check its sizes and its type",
                                   most_mebibytes));
      }
    }
    set_mgh_tail(std::move(tail));
  }

  FrameStream stream_;
  ScalarType type_ = ScalarType::float32;
};

/// The data's own header, or one with FreeSurfer's default geometry; in either case for float32.
std::string header_for(const ColumnLayout& layout) {
  constexpr int version = 1;
  constexpr int float32_code = 3;
  const bool is_kept = layout.format == ColumnFormat::mgh;
  const auto [width, height, depth] =
      is_kept ? layout.shape : std::array{static_cast<int>(layout.rows), 1, 1};
  std::string header;
  BinaryWriter writer(header, mgh_order);
  for (const int number :
       {version, width, height, depth, static_cast<int>(layout.names.size()), float32_code}) {
    writer.write(number);
  }
  if (is_kept) {
    header.append(layout.header, header.size());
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

  void write(std::span<DataArray> columns) override { write_frames(out_, columns, mgh_order); }

  void finish() override {
    constexpr std::size_t scan_parameters = 5;
    out_(layout_.format == ColumnFormat::mgh ? layout_.mgh_tail
                                             : std::string(scan_parameters * sizeof(float), '\0'));
  }

 private:
  ByteSink out_;
  const ColumnLayout& layout_;
};

}  // namespace

std::unique_ptr<ColumnReader> open_mgh_columns(const std::filesystem::path& file) {
  return std::make_unique<MghColumnReader>(file);
}

std::unique_ptr<ColumnWriter> mgh_column_writer(ByteSink out, const ColumnLayout& layout) {
  return std::make_unique<MghColumnWriter>(std::move(out), layout);
}

}  // namespace surfheat
