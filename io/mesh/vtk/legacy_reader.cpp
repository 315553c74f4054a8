// VTK's own reader is not used, because it answers a truncated file with part of a mesh.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/mesh/space_note.hpp"
#include "io/mesh/vtk/content.hpp"
#include "io/mesh/vtk/legacy_arrays.hpp"
#include "io/mesh/vtk/vtk_formats.hpp"
#include "io/text/encoding.hpp"

namespace surfheat {
namespace vtk {
namespace {

/// In the order of `poly_data_types`.
constexpr std::array<std::string_view, 4> poly_data_keywords{"vertices", "lines", "polygons",
                                                             "triangle_strips"};

class LegacyReader {
 public:
  LegacyReader(const std::filesystem::path& file, std::string_view bytes)
      : in_(file, bytes), piece_{file} {
    const std::string signature = lower_case(in_.line());
    if (!signature.starts_with("# vtk datafile")) {
      throw BadInput(file, "is not a legacy VTK file: it does not start with \"# vtk DataFile\"");
    }
    const std::string version = signature.substr(signature.rfind(' ') + 1);
    piece_.has_old_node_order = parse_whole_text<double>(version) < 5.1;
    title_ = in_.line();
    in_.set_binary(in_.accept("binary"));
    if (!in_.is_binary()) {
      in_.expect("ASCII");
    }
    in_.expect("DATASET");
    poly_data_ = in_.accept("polydata");
    if (!poly_data_ && !in_.accept("unstructured_grid")) {
      throw BadInput(file, fmt::format("holds VTK data of type {}, where POLYDATA or "
                                       "UNSTRUCTURED_GRID was expected",
                                       excerpt(in_.word())));
    }
  }

  const std::string& title() const { return title_; }
  bool is_text() const { return !in_.is_binary(); }

  Content read() {
    for (std::string_view word = in_.word(); !word.empty(); word = in_.word()) {
      read_section(word);
    }
    if (poly_data_) {
      for (std::size_t i = 0; i < poly_data_keywords.size(); ++i) {
        piece_.add_cells(take_cells(poly_data_keywords[i]), poly_data_types[i]);
      }
    } else {
      piece_.add_cells(take_cells("cells"), cell_types_);
    }
    piece_.point_arrays = take_numbers(point_data_);
    piece_.cell_arrays = take_numbers(cell_data_);
    restore_long_names();
    Content content{.file = piece_.file, .fields = with_texts_restored(std::move(file_data_))};
    content.add_piece(std::move(piece_));
    return content;
  }

 private:
  void read_section(std::string_view word) {
    const std::string keyword = lower_case(word);
    if (keyword == "points" && piece_.points.empty()) {
      piece_.set_points(read_typed_numbers(in_, in_.count(), 3));
    } else if (starts_cells(keyword) && !cells_.contains(keyword)) {
      cells_[keyword] = read_cells();
    } else if (keyword == "cell_types") {
      cell_types_ = in_.numbers(ScalarType::int32, in_.count());
    } else if (keyword == "point_data" || keyword == "cell_data") {
      arrays_ = keyword == "point_data" ? &point_data_ : &cell_data_;
      rows_ = in_.count();
    } else if (keyword == "field") {
      read_field(in_, *arrays_);
    } else if (arrays_ == &file_data_ || !read_attribute(in_, keyword, rows_, *arrays_)) {
      in_.fail_expecting("a new section", word);
    }
  }

  void restore_long_names() {
    const std::vector<std::string> listed = file_data_.text(long_names_field);
    std::map<std::string, std::string> names;
    for (std::size_t i = 1; i < listed.size(); i += 2) {
      names[listed[i - 1]] = listed[i];
    }
    const auto restore = [&](auto& arrays) {
      for (auto& array : arrays) {
        array.name = names.contains(array.name) ? names[array.name] : array.name;
      }
    };
    restore(file_data_.texts);
    restore(file_data_.numbers);
    restore(piece_.point_arrays);
    restore(piece_.cell_arrays);
  }

  bool starts_cells(std::string_view keyword) const {
    return poly_data_ ? std::ranges::count(poly_data_keywords, keyword) > 0 : keyword == "cells";
  }

  CellArrays read_cells() {
    const std::size_t count = in_.count();
    const std::size_t size = in_.count();
    if (!in_.accept("offsets")) {
      return split_counted(in_.numbers(ScalarType::int32, size), count);
    }
    // From version 5 on, the first number counts offsets, not cells.
    CellArrays cells{read_typed_numbers(in_, count, 1)};
    in_.expect("CONNECTIVITY");
    cells.connectivity = read_typed_numbers(in_, size, 1);
    if (cells.offsets.empty()) {
      cells.offsets = {0};
    }
    return cells;
  }

  /// In `values`, each cell's points follow their count.
  CellArrays split_counted(std::vector<double> values, std::size_t cell_count) const {
    CellArrays cells;
    std::size_t kept = 0;
    for (std::size_t at = 0; at < values.size();) {
      const double size = values[at++];
      if (size < 0 || size > static_cast<double>(values.size() - at) || size != std::floor(size)) {
        in_.fail(fmt::format("cell {} claims {} points", cells.offsets.size() - 1, size));
      }
      for (const std::size_t end = at + static_cast<std::size_t>(size); at < end;) {
        values[kept++] = values[at++];
      }
      cells.offsets.push_back(static_cast<double>(kept));
    }
    if (cells.offsets.size() - 1 != cell_count) {
      in_.fail(
          fmt::format("it claims {} cells, but lists {}", cell_count, cells.offsets.size() - 1));
    }
    values.resize(kept);
    cells.connectivity = std::move(values);
    return cells;
  }

  CellArrays take_cells(std::string_view keyword) {
    return std::move(cells_[std::string(keyword)]);
  }

  std::vector<DataArray> take_numbers(FieldData& arrays) {
    for (const TextArray& array : arrays.texts) {
      piece_.skipped_arrays.push_back(array.name);
    }
    return std::move(arrays.numbers);
  }

  LegacyScanner in_;
  Content piece_;
  std::string title_;
  bool poly_data_ = false;
  std::map<std::string, CellArrays> cells_;
  std::vector<double> cell_types_;
  FieldData file_data_;
  FieldData point_data_;
  FieldData cell_data_;
  /// Where the arrays that follow belong, and how many rows they have.
  FieldData* arrays_ = &file_data_;
  std::size_t rows_ = 0;
};

}  // namespace
}  // namespace vtk

Surface read_legacy_vtk(const std::filesystem::path& file, Notices& notices,
                        const MeshReadOptions& options) {
  const std::string bytes = read_text(file);
  vtk::LegacyReader reader(file, bytes);
  Surface surface = to_surface(reader.read(), notices, options);
  read_space_note(reader.title(), surface);
  if (reader.is_text() && bytes.back() > ' ') {
    notices.warn(file.string() + ": has no line end after its last value, so it may be truncated");
  }
  return surface;
}

}  // namespace surfheat
