#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "io/mesh/face_list.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/groups.hpp"
#include "io/mesh/space_note.hpp"
#include "io/text/encoding.hpp"
#include "io/text/gzip.hpp"
#include "io/text/value_reader.hpp"
#include "mesh/counted.hpp"
#include "mesh/input_error.hpp"

namespace surfheat {
namespace {

constexpr std::size_t title_size = 80;
constexpr std::size_t header_size = title_size + 4;
constexpr std::size_t facet_size = 50;

/// Numbers distinct points in the order of their first use, through an open hash table.
class PointNumbers {
 public:
  PointNumbers(std::vector<Vec3>& points, std::size_t expected)
      : points_(&points), slots_(std::bit_ceil(2 * expected + 2), no_index) {}

  Index operator()(const Vec3& point) {
    Index& slot = slot_of(point);
    if (slot != no_index) {
      return slot;
    }
    slot = count_of(*points_);
    points_->push_back(point);
    if (3 * points_->size() > 2 * slots_.size()) {
      slots_.assign(2 * slots_.size(), no_index);
      for (Index i = 0; i < count_of(*points_); ++i) {
        slot_of((*points_)[i]) = i;
      }
    }
    return count_of(*points_) - 1;
  }

 private:
  Index& slot_of(const Vec3& point) {
    std::uint64_t hash = 0;
    for (int axis = 0; axis < 3; ++axis) {
      // Adding zero turns -0 into 0.
      hash ^= std::bit_cast<std::uint64_t>(point[axis] + 0.0);
      hash = (hash ^ (hash >> 32)) * 0x9E3779B97F4A7C15U;
    }
    std::size_t at = hash >> std::countl_zero(slots_.size() - 1);
    while (slots_[at] != no_index && (*points_)[slots_[at]] != point) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return slots_[at];
  }

  std::vector<Vec3>* points_;
  std::vector<Index> slots_;
};

bool has_binary_size(const std::filesystem::path& file, std::string_view bytes) {
  return bytes.size() >= header_size &&
         BinaryReader(file, bytes.substr(title_size), std::endian::little).read<std::uint32_t>() *
                 facet_size ==
             bytes.size() - header_size;
}

/// Binary files may start with "solid" too, but their count of facets has a byte that text has not.
bool is_text(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, header_size + facet_size);
  return same_word(trimmed(start).substr(0, 5), "solid") &&
         std::ranges::none_of(start, [](unsigned char byte) { return byte < '\t'; });
}

Surface read_binary(const std::filesystem::path& file, std::string_view bytes, Notices& notices) {
  if (bytes.size() < header_size) {
    throw InputError(file, "is truncated, or is no STL file: it is shorter than the header");
  }
  Surface surface;
  read_space_note(bytes.substr(0, title_size), surface);
  TextReader text(file, bytes);
  text.move_to(title_size);
  ValueReader values(text, std::endian::little);
  std::int64_t claimed = values.integer(ScalarType::uint32);
  if (claimed == 0) {  // Writers that stream never come back to fill it in.
    claimed = static_cast<std::int64_t>((text.rest().size() + facet_size - 1) / facet_size);
  }
  surface.mesh.triangles.resize(values.checked_count(claimed, 0, facet_size, "triangles"));
  PointNumbers number_of(surface.mesh.points, surface.mesh.triangles.size() / 2);
  for (Triangle& triangle : surface.mesh.triangles) {
    for (int axis = 0; axis < 3; ++axis) {
      values.number(ScalarType::float32);  // The normal: the winding is what counts.
    }
    for (Index& vertex : triangle) {
      vertex = number_of(values.point(ScalarType::float32));
    }
    values.number(ScalarType::uint16);
  }
  if (const std::string_view rest = text.rest();
      rest.size() % facet_size == 0 && rest.find_first_not_of('\0') != std::string_view::npos) {
    throw InputError(file, fmt::format("is corrupt: it claims {} triangles, but holds {} more",
                                       claimed, rest.size() / facet_size));
  }
  text.warn_of_rest(notices);
  return surface;
}

/// The title less any note of space and unit.
std::string_view solid_name(std::string_view title) {
  for (const std::string_view note : {" SPACE=", " UNIT="}) {
    title = title.substr(0, title.find(note));
  }
  return title == space_note({}) ? std::string_view{} : title;
}

/// Reads from after "facet" to after "endfacet".
void read_facet(TextReader& text, PointNumbers& number_of, std::vector<Index>& corners) {
  std::string_view word = text.word();
  if (same_word(word, "normal")) {
    // Not parsed: the normal of a flat triangle is written as "nan", "-1.#IND" and worse.
    for (int i = 0; i < 4 && !same_word(word, "outer"); ++i) {
      word = text.word();
    }
  }
  if (!same_word(word, "outer")) {
    text.fail_expecting("'outer loop'", word);
  }
  text.expect("loop");
  corners.clear();
  ValueReader values(text, std::nullopt);
  for (word = text.word(); same_word(word, "vertex"); word = text.word()) {
    corners.push_back(number_of(values.point(ScalarType::float64)));
  }
  if (corners.size() < 3 || !same_word(word, "endloop")) {
    text.fail_expecting(corners.size() < 3 ? "'vertex'" : "'endloop'", word);
  }
  text.expect("endfacet");
}

Surface read_ascii(const std::filesystem::path& file, std::string_view bytes) {
  // DOS ended a text file with this.
  TextReader text(file, bytes.substr(0, bytes.find_last_not_of('\x1a') + 1));
  Surface surface;
  constexpr std::size_t usual_bytes_per_point = 500;
  PointNumbers number_of(surface.mesh.points, bytes.size() / usual_bytes_per_point);
  FaceList faces;
  GroupList groups;
  std::vector<Index> corners;
  for (std::string_view word = text.word(); !word.empty(); word = text.word()) {
    if (!same_word(word, "solid")) {
      text.fail_expecting("'solid'", word);
    }
    const std::string_view title = text.line();
    read_space_note(title, surface);
    const Index first = faces.triangle_count();
    for (word = text.word(); !same_word(word, "endsolid"); word = text.word()) {
      if (same_word(word, "facet")) {
        read_facet(text, number_of, corners);
        faces.add_polygon(corners);
      } else if (same_word(word, "color")) {
        text.line();
      } else {
        text.fail_expecting("'facet' or 'endsolid'", word);
      }
    }
    text.line();
    if (const std::string_view name = solid_name(title); !name.empty()) {
      groups.add_triangles(groups.number_of(name), first, faces.triangle_count());
    }
  }
  surface.mesh.triangles = std::move(faces).triangulate(surface.mesh.points);
  surface.groups = std::move(groups).finish();
  return surface;
}

}  // namespace

Surface read_stl(const std::filesystem::path& file, Notices& notices) {
  std::string bytes = read_unpacked(file);
  if (!has_binary_size(file, bytes)) {
    bytes = decode_marked_text(file, std::move(bytes));
  }
  Surface surface = is_text(bytes) ? read_ascii(file, bytes) : read_binary(file, bytes, notices);
  if (const std::size_t corners = 3 * surface.mesh.triangles.size();
      corners > surface.mesh.points.size()) {
    notices.note(fmt::format("{}: joined {} corners into {}", file.string(), corners,
                             counted(surface.mesh.vertex_count(), "vertex", "vertices")));
  }
  return surface;
}

}  // namespace surfheat
