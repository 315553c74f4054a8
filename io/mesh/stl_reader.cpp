#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/errors.hpp"
#include "core/words.hpp"
#include "io/mesh/face_list.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/groups.hpp"
#include "io/mesh/space_note.hpp"
#include "io/text/encoding.hpp"
#include "io/text/gzip.hpp"
#include "io/text/value_reader.hpp"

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

/// The two bytes that end the facet at `start`.
std::size_t attribute_at(std::string_view facets, std::size_t start) {
  const auto byte = [&](std::size_t place) { return static_cast<unsigned char>(facets[place]); };
  return byte(start + facet_size - 2) + std::size_t{256} * byte(start + facet_size - 1);
}

bool is_padding(std::string_view bytes) {
  return bytes.find_first_not_of(std::string_view("\0\x1a \r\n", 5)) == std::string_view::npos;
}

/// By the specification, a facet's last two bytes count further bytes that follow it. Most writers
/// put a colour or nothing there instead, so only the file's length can tell.
bool counts_attribute_bytes(const std::filesystem::path& file, std::string_view facets,
                            std::size_t count) {
  const std::string_view plain_rest = facets.substr(count * facet_size);
  if (plain_rest.empty()) {
    return false;
  }
  std::size_t end = 0;
  std::size_t found = 0;
  bool has_gaps = false;
  for (; found < count && end + facet_size <= facets.size(); ++found) {
    has_gaps = end != found * facet_size;
    end += facet_size + attribute_at(facets, end);
  }
  if (found == count && end <= facets.size() && end > count * facet_size &&
      is_padding(facets.substr(end))) {
    if (has_gaps && is_padding(plain_rest)) {
      throw BadInput(file,
                     "can be read in two ways: its triangles' attributes may be colours, or may "
                     "count bytes that follow them; export it again without attributes");
    }
    return true;
  }
  if (plain_rest.size() >= facet_size && plain_rest.size() % facet_size == 0 &&
      !is_padding(plain_rest)) {
    throw BadInput(file, fmt::format("is corrupt: it claims {} triangles, but holds {} more", count,
                                     plain_rest.size() / facet_size));
  }
  return false;
}

/// Whether the facet at `start` has a normal of length 1, as bytes that are out of step have not.
bool has_unit_normal(const std::filesystem::path& file, std::string_view facets,
                     std::size_t start) {
  BinaryReader bytes(file, facets.substr(start), std::endian::little);
  const Vec3 normal{bytes.read<float>(), bytes.read<float>(), bytes.read<float>()};
  return std::abs(norm(normal) - 1) < 0.01;
}

/// Spare bytes may follow the facets, or lie among them, as after a transfer in text mode. Then the
/// later facets are out of step, and show pieces of coordinates as their attributes.
void require_facets_in_step(const std::filesystem::path& file, std::string_view facets,
                            std::size_t count) {
  const std::size_t spare = facets.size() - count * facet_size;
  for (std::size_t start = 0; spare > 0 && start < count * facet_size; start += facet_size) {
    if (attribute_at(facets, start) != attribute_at(facets, 0) &&
        !has_unit_normal(file, facets, (count - 1) * facet_size)) {
      throw BadInput(file, fmt::format("is corrupt: it has {} bytes more than its {} triangles "
                                       "take, and they do not all lie at its end",
                                       spare, count));
    }
  }
}

Surface read_binary(const std::filesystem::path& file, std::string_view bytes, Notices& notices) {
  if (bytes.size() < header_size) {
    throw BadInput(file, "is truncated, or is no STL file: it is shorter than the header");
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
  const bool has_attributes = counts_attribute_bytes(file, text.rest(), claimed);
  if (!has_attributes) {
    require_facets_in_step(file, text.rest(), claimed);
  }
  PointNumbers number_of(surface.mesh.points, surface.mesh.triangles.size() / 2);
  for (Triangle& triangle : surface.mesh.triangles) {
    for (int axis = 0; axis < 3; ++axis) {
      values.number(ScalarType::float32);  // The normal: the winding is what counts.
    }
    for (Index& vertex : triangle) {
      vertex = number_of(values.point(ScalarType::float32));
    }
    if (const std::int64_t size = values.integer(ScalarType::uint16); has_attributes) {
      text.move_to(text.position() + size);
      values = ValueReader(text, std::endian::little);
    }
  }
  text.expect_end(notices);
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
