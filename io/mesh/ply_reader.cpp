#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "io/mesh/face_list.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/losses.hpp"
#include "io/mesh/ply_header.hpp"
#include "io/mesh/space_note.hpp"
#include "io/text/encoding.hpp"
#include "io/text/value_reader.hpp"

namespace surfheat {
namespace {

/// The place of the single-valued property of that name, or `no_index`.
Index find_scalar(const PlyElement& element, std::string_view name) {
  const auto found = std::ranges::find_if(element.properties, [&](const PlyProperty& property) {
    return property.name == name && !property.length_type;
  });
  return found == element.properties.end() ? no_index
                                           : static_cast<Index>(found - element.properties.begin());
}

/// Gathers an element's single-valued properties into arrays.
class ArrayColumns {
 public:
  /// The properties at `reserved` are in no array.
  ArrayColumns(const PlyElement& element, std::span<const Index> reserved) {
    std::vector<PlyArray> candidates = element.arrays;
    std::ranges::copy(customary_ply_arrays(), std::back_inserter(candidates));
    for (const PlyProperty& property : element.properties) {
      candidates.push_back({property.name, {property.name}});
    }
    std::vector<Index> taken(reserved.begin(), reserved.end());
    taken.push_back(no_index);
    for (const PlyArray& candidate : candidates) {
      std::vector<Index> places(candidate.properties.size());
      std::ranges::transform(candidate.properties, places.begin(),
                             [&](const std::string& name) { return find_scalar(element, name); });
      if (std::ranges::find_first_of(places, taken) == places.end()) {
        std::ranges::copy(places, std::back_inserter(taken));
        const ScalarType type = element.properties[places[0]].type;
        columns_.push_back({{candidate.name, {}, count_of(places), type}, places});
      }
    }
    std::ranges::sort(columns_, {}, &Column::places);
  }

  /// Gives the row's values to the items that have none yet, among the first `items`.
  void extend(std::span<const double> row, Index items) {
    for (; items_ < items; ++items_) {
      for (Column& column : columns_) {
        for (const Index place : column.places) {
          column.array.values.push_back(row[place]);
        }
      }
    }
  }

  std::vector<DataArray> finish() && {
    std::vector<DataArray> arrays;
    arrays.reserve(columns_.size());
    for (Column& column : columns_) {
      // Text has a float's shortest digits, which name the float, and not the nearest double.
      if (column.array.type == ScalarType::float32) {
        for (double& value : column.array.values) {
          value = static_cast<float>(value);
        }
      } else if (!holds_exactly(column.array.type, column.array.values)) {
        column.array.type = ScalarType::float64;
      }
      arrays.push_back(std::move(column.array));
    }
    return arrays;
  }

 private:
  struct Column {
    DataArray array;
    std::vector<Index> places;
  };

  std::vector<Column> columns_;
  Index items_ = 0;
};

class PlyReader {
 public:
  PlyReader(const std::filesystem::path& file, std::string_view bytes)
      : text_(file, bytes), header_(read_ply_header(text_)), values_(text_, header_.order) {}

  Surface read(Notices& notices) && {
    for (const std::string& comment : header_.comments) {
      read_space_note(comment, surface_);
    }
    if (std::ranges::count(header_.elements, "vertex", &PlyElement::name) != 1) {
      throw BadInput(text_.file(), "its header must have one element named 'vertex'");
    }
    vertex_count_ = row_count(*std::ranges::find(header_.elements, "vertex", &PlyElement::name));
    for (const PlyElement& element : header_.elements) {
      row_.resize(element.properties.size());
      if (element.name == "vertex") {
        read_vertices(element);
      } else if (element.name == "face" || element.name == "tristrips") {
        read_faces(element);
      } else {
        for (Index i = row_count(element); i > 0; --i) {
          read_row(element, nullptr);
        }
      }
    }
    text_.expect_end(notices);
    surface_.mesh.triangles = std::move(faces_).triangulate(surface_.mesh.points);
    return std::move(surface_);
  }

 private:
  Index row_count(const PlyElement& element) const {
    if (element.properties.empty()) {
      return 0;
    }
    std::size_t bytes = 0;
    for (const PlyProperty& property : element.properties) {
      bytes += size_of(property.length_type.value_or(property.type));
    }
    return values_.checked_count(element.count, element.properties.size(), bytes,
                                 fmt::format("'{}' elements", element.name));
  }

  /// Puts single values in `row_`, and the list `indices` in `list_`. Passes over other lists.
  void read_row(const PlyElement& element, const PlyProperty* indices) {
    for (std::size_t i = 0; i < row_.size(); ++i) {
      const PlyProperty& property = element.properties[i];
      if (!property.length_type) {
        row_[i] = values_.number(property.type);
        continue;
      }
      const Index length =
          values_.checked_count(values_.integer(*property.length_type), 1, 1, "items in a list");
      if (&property == indices) {
        list_.resize(length);
        std::ranges::generate(list_, [&] { return values_.integer(property.type); });
      } else {
        for (Index item = 0; item < length; ++item) {
          values_.number(property.type);
        }
      }
    }
  }

  void read_vertices(const PlyElement& element) {
    const std::array<Index, 3> axes{find_scalar(element, "x"), find_scalar(element, "y"),
                                    find_scalar(element, "z")};
    if (axes[0] == no_index || axes[1] == no_index) {
      throw BadInput(text_.file(), "its vertices have no properties 'x' and 'y'");
    }
    ArrayColumns columns(element, axes);
    surface_.mesh.points.reserve(vertex_count_);
    for (Index vertex = 0; vertex < vertex_count_; ++vertex) {
      read_row(element, nullptr);
      surface_.mesh.points.push_back(values_.checked_point(
          {row_[axes[0]], row_[axes[1]], axes[2] == no_index ? 0 : row_[axes[2]]}));
      columns.extend(row_, vertex + 1);
    }
    surface_.point_arrays = std::move(columns).finish();
  }

  void read_faces(const PlyElement& element) {
    const Index count = row_count(element);
    if (count == 0) {
      return;
    }
    const auto indices = std::ranges::find_if(element.properties, [](const PlyProperty& property) {
      return property.length_type && property.name.starts_with("vertex_ind");
    });
    if (indices == element.properties.end()) {
      throw BadInput(text_.file(), "its faces have no list 'vertex_indices'");
    }
    // Arrays on faces say nothing of the triangles of strips, nor the other way round.
    const bool is_first = faces_.triangle_count() == 0;
    ArrayColumns columns(element, {});
    faces_.reserve(count);
    for (Index face = 0; face < count; ++face) {
      read_row(element, &*indices);
      add_faces(element.name != "face");
      columns.extend(row_, faces_.triangle_count());
    }
    surface_.cell_arrays = is_first ? std::move(columns).finish() : std::vector<DataArray>{};
  }

  void add_faces(bool are_strips) {
    corners_.clear();
    for (const std::int64_t index : list_) {
      if (are_strips && index == -1) {
        faces_.add_strip(corners_);
        corners_.clear();
      } else {
        corners_.push_back(values_.checked_vertex(index, vertex_count_));
      }
    }
    if (are_strips) {
      faces_.add_strip(corners_);
    } else {
      faces_.add_polygon(corners_);
    }
  }

  TextReader text_;
  PlyHeader header_;
  ValueReader values_;
  Index vertex_count_ = 0;
  Surface surface_;
  FaceList faces_;
  std::vector<double> row_;
  std::vector<std::int64_t> list_;
  std::vector<Index> corners_;
};

}  // namespace

Surface read_ply(const std::filesystem::path& file, Notices& notices) {
  return PlyReader(file, read_text(file)).read(notices);
}

}  // namespace surfheat
