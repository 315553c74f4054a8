#include <algorithm>
#include <cmath>
#include <utility>

#include "core/memory.hpp"
#include "core/parallel.hpp"
#include "io/mesh/columns/cifti_file.hpp"
#include "io/mesh/columns/column_formats.hpp"
#include "io/mesh/hemisphere.hpp"
#include "io/text/binary.hpp"

namespace surfheat {
namespace {

/// The narrower one that holds all that is stored.
ScalarType float_type_for(ScalarType stored) {
  return stored == ScalarType::float32 || size_of(stored) < sizeof(float) ? ScalarType::float32
                                                                          : ScalarType::float64;
}

class CiftiColumnReader : public ColumnReader {
 public:
  CiftiColumnReader(const std::filesystem::path& file, std::shared_ptr<const CiftiFile> cifti) {
    ColumnLayout layout{
        .format = ColumnFormat::cifti,
        .rows = cifti->surface_vertices,
        .names = cifti->names,
        .is_named = std::ranges::count(cifti->names, "") < std::ssize(cifti->names),
        .structure = {{primary_structure_key, cifti->structure}},
        .left_out = cifti->row_vertices.size() < cifti->rows ? "its other structures" : "",
        .labels = cifti->labels,
        .is_listed = std::vector<bool>(cifti->surface_vertices)};
    for (const std::size_t vertex : cifti->row_vertices) {
      layout.is_listed[vertex] = true;
    }
    layout.cifti = std::move(cifti);
    set_layout(file, std::move(layout));
  }

 private:
  void read_values(std::size_t first, std::span<DataArray> columns) override {
    const CiftiFile& cifti = *layout().cifti;
    for (DataArray& column : columns) {
      column.type = float_type_for(cifti.start.header.type);
      // Workbench's label for a vertex that has none is 0.
      column.values.assign(layout().rows, cifti.labels.empty() ? std::nan("") : 0);
    }
    parallel_for(cifti.row_vertices.size(), [&](std::size_t row) {
      const std::vector<double> values =
          cifti.read((cifti.first_row + row) * cifti.names.size() + first, columns.size());
      for (std::size_t i = 0; i < values.size(); ++i) {
        columns[i].values[cifti.row_vertices[row]] = values[i];
      }
    });
  }
};

/// A row holds a value of every column, so the structure's rows are in memory as a whole. The rest
/// of the file passes through.
class CiftiColumnWriter : public ColumnWriter {
 public:
  CiftiColumnWriter(ByteSink out, const CiftiFile& source)
      : out_(std::move(out)), source_(source), type_(float_type_for(source.start.header.type)) {
    const std::size_t size = source.row_vertices.size() * source.names.size() * size_of(type_);
    require_memory(static_cast<double>(size), "writing " + source.structure + " into CIFTI",
                   "split the maps with wb_command -cifti-merge");
    rows_.resize(size);
  }

  void write(std::span<DataArray> columns) override {
    parallel_for(source_.row_vertices.size(), [&](std::size_t row) {
      std::string bytes;
      BinaryWriter writer(bytes, source_.start.header.order);
      for (const DataArray& column : columns) {
        writer.write(column.values[source_.row_vertices[row]], type_);
      }
      bytes.copy(&rows_[(row * source_.names.size() + written_) * size_of(type_)], bytes.size());
    });
    written_ += columns.size();
  }

  void finish() override {
    const std::size_t maps = source_.names.size();
    out_(source_.start.bytes_for(type_));
    copy(0, source_.first_row * maps);
    out_(rows_);
    copy((source_.first_row + source_.row_vertices.size()) * maps, source_.rows * maps);
  }

 private:
  void copy(std::size_t begin, std::size_t end) const {
    constexpr std::size_t block = std::size_t{1} << 20;
    const NiftiStart& start = source_.start;
    for (std::size_t first = begin; first < end; first += block) {
      const std::size_t count = std::min(block, end - first);
      if (start.header.type == type_ && !start.is_scaled()) {
        out_(source_.stored(first, count));
        continue;
      }
      std::string bytes;
      BinaryWriter writer(bytes, start.header.order);
      for (const double value : source_.read(first, count)) {
        writer.write(value, type_);
      }
      out_(bytes);
    }
  }

  ByteSink out_;
  const CiftiFile& source_;
  ScalarType type_;
  std::string rows_;
  std::size_t written_ = 0;
};

}  // namespace

std::unique_ptr<ColumnReader> open_cifti_columns(const std::filesystem::path& file,
                                                 std::optional<std::size_t> vertices,
                                                 const Metadata& surface_structure) {
  return std::make_unique<CiftiColumnReader>(
      file, std::make_shared<const CiftiFile>(file, vertices, surface_structure));
}

std::unique_ptr<ColumnWriter> cifti_column_writer(ByteSink out, const ColumnLayout& layout) {
  return std::make_unique<CiftiColumnWriter>(std::move(out), *layout.cifti);
}

}  // namespace surfheat
