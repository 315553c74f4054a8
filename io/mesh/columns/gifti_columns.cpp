#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "io/mesh/columns/column_formats.hpp"
#include "io/mesh/columns/file_names.hpp"
#include "io/mesh/gifti_reader.hpp"
#include "io/mesh/gifti_writer.hpp"
#include "io/mesh/hemisphere.hpp"
#include "io/text/files.hpp"
#include "io/text/packed_numbers.hpp"

namespace surfheat {
namespace {

/// The columns of a batch that lie in one array.
struct ArrayPart {
  std::size_t array = 0;
  /// Counted within the array.
  std::size_t first_column = 0;
  std::span<DataArray> columns;
  bool ends_array = false;
};

/// Shares out batch after batch among the arrays.
class ArrayCursor {
 public:
  std::vector<ArrayPart> advance(const GiftiFile& outline, std::span<DataArray> batch) {
    std::vector<ArrayPart> parts;
    while (!batch.empty()) {
      const std::size_t left = outline.arrays[array_].data.components - column_;
      const std::size_t count = std::min(left, batch.size());
      parts.push_back({array_, column_, batch.first(count), count == left});
      batch = batch.subspan(count);
      array_ += count == left ? 1 : 0;
      column_ = count == left ? 0 : column_ + count;
    }
    return parts;
  }

 private:
  std::size_t array_ = 0;
  std::size_t column_ = 0;
};

class GiftiColumnReader : public ColumnReader {
 public:
  explicit GiftiColumnReader(const std::filesystem::path& file) : reader_(file) {
    const GiftiFile& outline = reader_.outline();
    ColumnLayout layout{.format = ColumnFormat::gifti,
                        .structure = outline.structure(),
                        .gifti = {outline.metadata}};
    for (std::size_t place = 0; place < outline.arrays.size(); ++place) {
      const GiftiArray& array = outline.arrays[place];
      if (array.is_geometry()) {
        layout.left_out = "its surface";
        continue;
      }
      if (!places_.empty() && reader_.rows(place) != layout.rows) {
        throw BadInput(file, fmt::format("its first column has {} values, but '{}' has {}",
                                         layout.rows, array.data.name, reader_.rows(place)));
      }
      layout.rows = reader_.rows(place);
      places_.push_back(place);
      add_array(layout, array);
    }
    if (places_.empty()) {
      throw BadInput(file, "holds a surface, but no per-vertex data");
    }
    if (std::ranges::count(outline.arrays, "NIFTI_INTENT_LABEL", &GiftiArray::intent) > 0 ||
        has_extension(without_gz(file), ".label.gii")) {
      layout.labels = {outline.labels};
    }
    decoded_.resize(places_.size());
    set_layout(file, std::move(layout));
  }

 private:
  static void add_array(ColumnLayout& layout, const GiftiArray& array) {
    const int width = array.data.components;
    for (int i = 0; i < width; ++i) {
      layout.names.push_back(width > 1 ? fmt::format("{}_{}", array.data.name, i)
                                       : array.data.name);
    }
    layout.is_named = layout.is_named || array.is_named();
    layout.gifti.arrays.push_back(array);
  }

  void read_values(std::size_t /*first*/, std::span<DataArray> columns) override {
    const std::vector<ArrayPart> parts = cursor_.advance(layout().gifti, columns);
    parallel_for(parts.size(), [&](std::size_t i) { read_part(parts[i]); }, 1);
  }

  void read_part(const ArrayPart& part) {
    std::optional<GiftiValues>& stored = decoded_[part.array];
    if (!stored) {
      stored = reader_.values(places_[part.array]);
    }
    const auto copy = [&, &values = *stored](std::size_t i) {
      DataArray& column = part.columns[i];
      column.type = layout().gifti.arrays[part.array].data.type;
      column.values.resize(values.rows);
      values.copy_column(part.first_column + i, column.values);
    };
    parallel_for(part.columns.size(), copy, 1);
    if (part.ends_array) {
      stored.reset();
    }
  }

  GiftiReader reader_;
  /// For each array of data, its place among all the file's arrays.
  std::vector<std::size_t> places_;
  /// Only an array that is partly read keeps its values.
  std::vector<std::optional<GiftiValues>> decoded_;
  ArrayCursor cursor_;
};

GiftiFile outline_for(const ColumnLayout& layout, const Metadata& surface_structure) {
  GiftiFile outline = layout.gifti;
  if (layout.format != ColumnFormat::gifti) {
    const bool is_curv = layout.format == ColumnFormat::curv;
    for (const std::string& name : layout.names) {
      outline.arrays.push_back(
          {.intent = is_curv ? "NIFTI_INTENT_SHAPE" : "NIFTI_INTENT_NONE",
           .metadata = layout.is_named || is_curv ? Metadata{{"Name", name}} : Metadata{}});
    }
  }
  for (GiftiArray& array : outline.arrays) {
    array.data.type = ScalarType::float32;
  }
  complete_structure(outline.metadata, layout.structure);
  complete_structure(outline.metadata, surface_structure);
  return outline;
}

class GiftiColumnWriter : public ColumnWriter {
 public:
  GiftiColumnWriter(ByteSink out, GiftiFile outline)
      : out_(std::move(out)), outline_(std::move(outline)) {
    out_(gifti_opening(outline_));
  }

  void write(std::span<DataArray> columns) override {
    const std::vector<ArrayPart> parts = cursor_.advance(outline_, columns);
    // Each part's bytes, which become its text once the array is complete.
    std::vector<std::string> pieces(parts.size());
    pieces.front() = std::move(unfinished_);
    parallel_for(parts.size(), [&](std::size_t i) { pack(parts[i], pieces[i]); }, 1);
    unfinished_ = parts.back().ends_array ? "" : std::exchange(pieces.back(), "");
    std::ranges::for_each(pieces, out_);
  }

  void finish() override { out_(gifti_closing); }

 private:
  void pack(const ArrayPart& part, std::string& piece) const {
    const GiftiArray& array = outline_.arrays[part.array];
    const std::size_t width = array.data.components;
    piece.resize(part.columns[0].values.size() * width * sizeof(float));
    for (std::size_t i = 0; i < part.columns.size(); ++i) {
      pack_floats(part.columns[i].values, std::endian::little,
                  std::span(piece).subspan((part.first_column + i) * sizeof(float)), width);
    }
    if (part.ends_array) {
      piece = packed_gifti_array(array, piece);
    }
  }

  ByteSink out_;
  GiftiFile outline_;
  ArrayCursor cursor_;
  /// The bytes of an array that the last batch ended within.
  std::string unfinished_;
};

}  // namespace

std::unique_ptr<ColumnReader> open_gifti_columns(const std::filesystem::path& file) {
  return std::make_unique<GiftiColumnReader>(file);
}

std::unique_ptr<ColumnWriter> gifti_column_writer(ByteSink out, const ColumnLayout& layout,
                                                  const Metadata& surface_structure) {
  return std::make_unique<GiftiColumnWriter>(std::move(out),
                                             outline_for(layout, surface_structure));
}

}  // namespace surfheat
