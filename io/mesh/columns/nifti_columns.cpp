// FreeSurfer keeps per-vertex data in NIfTI as it does in MGH: a voxel for each vertex, along one
// axis or several, and a frame for each column.

#include <utility>

#include "core/errors.hpp"
#include "io/image/grids.hpp"
#include "io/mesh/columns/column_formats.hpp"
#include "io/mesh/columns/nifti_start.hpp"
#include "io/text/binary.hpp"

namespace surfheat {
namespace {

/// NIfTI-1 counts to 32,767 along an axis. For more, FreeSurfer writes -1, and the count as glmin.
constexpr std::size_t glmin_place = 144;

class NiftiColumnReader : public ColumnReader {
 public:
  explicit NiftiColumnReader(const std::filesystem::path& file) : stream_(file), start_(stream_) {
    const NiftiHeader& header = start_.header;
    std::vector<std::int64_t> sizes = header.sizes;
    sizes.resize(std::max<std::size_t>(sizes.size(), 4), 1);
    if (sizes[0] < 0 && header.sizeof_hdr != nifti2_header_size) {
      sizes[0] =
          BinaryReader(file, std::string_view(start_.bytes).substr(glmin_place), header.order)
              .read<std::int32_t>();
    }
    ColumnLayout layout{.format = ColumnFormat::nifti,
                        .rows = checked_voxel_count(file, {sizes.begin(), sizes.begin() + 3}),
                        .header = start_.bytes_for(ScalarType::float32),
                        .order = header.order};
    for (std::size_t axis = 0; axis < layout.shape.size(); ++axis) {
      layout.shape.at(axis) = static_cast<int>(sizes[axis]);
    }
    const std::size_t frames = checked_voxel_count(file, {sizes.begin() + 3, sizes.end()});
    stream_.expect(frames, layout.rows * size_of(header.type));
    layout.names.resize(frames);
    set_layout(file, std::move(layout));
  }

 private:
  void read_values(std::size_t first, std::span<DataArray> columns) override {
    stream_.read_frames(layout().rows, start_.header.type, start_.header.order, columns);
    for (DataArray& column : columns) {
      start_.scale(column.values);
      column.type = start_.is_scaled() ? ScalarType::float64 : column.type;
    }
    if (first + columns.size() == layout().names.size() && !stream_.take(1).empty()) {
      throw BadInput(stream_.input().file(),
                     "holds more values than its header says; check its sizes and its type");
    }
  }

  FrameStream stream_;
  NiftiStart start_;
};

/// As FreeSurfer writes it, and nibabel reads it.
std::string new_nifti_header(const ColumnLayout& layout) {
  constexpr std::int64_t fsaverage = 163842;
  const auto rows = static_cast<std::int64_t>(layout.rows);
  const bool needs_glmin = layout.rows > longest_nifti_axis && rows != fsaverage;
  NiftiHeader header{.order = layout.order,
                     .sizes = {needs_glmin ? -1 : rows, 1, 1},
                     .type = ScalarType::float32,
                     .pixdim = {1, 1, 1}};
  if (rows == fsaverage) {
    header.sizes = {fsaverage / 6, 1, 6};
  }
  if (layout.names.size() > 1) {
    header.sizes.push_back(std::ssize(layout.names));
  }
  std::string bytes = nifti_header_bytes(header);
  if (needs_glmin) {
    std::string count;
    BinaryWriter(count, header.order).write(static_cast<std::int32_t>(rows));
    bytes.replace(glmin_place, count.size(), count);
  }
  return bytes;
}

class NiftiColumnWriter : public ColumnWriter {
 public:
  NiftiColumnWriter(ByteSink out, const ColumnLayout& layout)
      : out_(std::move(out)), order_(layout.order) {
    out_(layout.format == ColumnFormat::nifti ? layout.header : new_nifti_header(layout));
  }

  void write(std::span<DataArray> columns) override { write_frames(out_, columns, order_); }
  void finish() override {}

 private:
  ByteSink out_;
  std::endian order_;
};

}  // namespace

std::unique_ptr<ColumnReader> open_nifti_columns(const std::filesystem::path& file) {
  return std::make_unique<NiftiColumnReader>(file);
}

std::unique_ptr<ColumnWriter> nifti_column_writer(ByteSink out, const ColumnLayout& layout) {
  return std::make_unique<NiftiColumnWriter>(std::move(out), layout);
}

}  // namespace surfheat
