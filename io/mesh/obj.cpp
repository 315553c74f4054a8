#include <fmt/format.h>

#include <limits>

#include "io/mesh/face_list.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/groups.hpp"
#include "io/mesh/losses.hpp"
#include "io/mesh/space_note.hpp"
#include "io/text/encoding.hpp"
#include "io/text/value_reader.hpp"

namespace surfheat {
namespace {

class ObjReader {
 public:
  ObjReader(const std::filesystem::path& file, std::string_view bytes) : text_(file, bytes) {}

  Surface read() && {
    for (std::string_view key = text_.word(); !key.empty(); key = text_.word()) {
      if (key == "v") {
        read_vertex();
      } else if (key == "f" || key == "fo") {
        read_face();
      } else if (key == "l") {
        read_line();
      } else if (key == "g") {
        read_group_names();
      } else if (key == "o") {
        start_object(text_.line());
      } else if (key == "surf") {
        text_.fail("a free-form surface cannot be read; export it as polygons");
      } else {
        read_other(key);
      }
    }
    return finish();
  }

 private:
  std::string_view argument() {
    const std::string_view word = text_.word_on_line();
    if (!word.starts_with('#')) {
      return word;
    }
    // Stays on the comment, so that every later call finds the line's end there too.
    text_.put_back(word);
    return {};
  }

  void read_vertex() {
    const auto number = [&] { return text_.to_number(argument()); };
    const ValueReader values(text_, std::nullopt);
    surface_.mesh.points.push_back(values.checked_point({number(), number(), number()}));
    // One more number is a weight, and three or four are a colour.
    const std::string_view red = argument();
    if (const std::string_view green = argument(); !green.empty()) {
      colours_.values.insert(colours_.values.end(),
                             {text_.to_number(red), text_.to_number(green), number()});
      text_.line();
    }
  }

  /// Of "v/vt/vn" only v counts, so that a texture seam does not split the surface.
  void read_corners() {
    corners_.clear();
    for (std::string_view word = argument(); !word.empty(); word = argument()) {
      const std::int64_t number = text_.to_integer(word.substr(0, word.find('/')));
      const std::int64_t vertex = number < 0 ? surface_.mesh.vertex_count() + number : number - 1;
      if (vertex < 0 || vertex >= std::numeric_limits<Index>::max()) {
        fail_on_index(number);
      }
      if (vertex > highest_vertex_) {
        highest_vertex_ = vertex;
        highest_vertex_position_ = text_.position();
      }
      corners_.push_back(static_cast<Index>(vertex));
    }
  }

  void read_face() {
    read_corners();
    if (corners_.size() < 3) {
      text_.fail_expecting("a face of three vertices or more", {});
    }
    const Index first = faces_.triangle_count();
    faces_.add_polygon(corners_);
    for (const Index group : active_groups_) {
      groups_.add_triangles(group, first, faces_.triangle_count());
    }
  }

  /// Loose edges of an object are not a region, so only "g" names them.
  void read_line() {
    read_corners();
    for (const Index group : std::span(active_groups_).subspan(in_object_ ? 1 : 0)) {
      for (std::size_t i = 1; i < corners_.size(); ++i) {
        groups_[group].edges.push_back({corners_[i - 1], corners_[i]});
      }
    }
  }

  void read_group_names() {
    active_groups_.resize(in_object_ ? 1 : 0);
    for (std::string_view name = argument(); !name.empty(); name = argument()) {
      active_groups_.push_back(groups_.number_of(name));
    }
  }

  void start_object(std::string_view name) {
    active_groups_.clear();
    in_object_ = !name.empty();
    if (in_object_) {
      active_groups_.push_back(groups_.number_of(name));
    }
  }

  void read_other(std::string_view key) {
    text_.put_back(key);
    const std::string_view line = text_.line();
    if (key.starts_with('#') && surface_.mesh.points.empty()) {
      read_space_note(line, surface_);
    }
    if (line.find('\0') != std::string_view::npos && !text_.rest().empty()) {
      text_.fail("it holds binary data: it is corrupt, or is no Wavefront OBJ file");
    }
  }

  [[noreturn]] void fail_on_index(std::int64_t number) const {
    text_.fail(fmt::format("vertex index {} is out of range: there are {} vertices, counted from 1",
                           number, surface_.mesh.points.size()));
  }

  Surface finish() {
    if (highest_vertex_ >= surface_.mesh.vertex_count()) {
      text_.move_to(highest_vertex_position_);
      fail_on_index(highest_vertex_ + 1);
    }
    surface_.mesh.triangles = std::move(faces_).triangulate(surface_.mesh.points);
    surface_.groups = std::move(groups_).finish();
    if (colours_.values.size() == 3 * surface_.mesh.points.size()) {
      surface_.point_arrays.push_back(std::move(colours_));
    }
    return std::move(surface_);
  }

  TextReader text_;
  Surface surface_;
  DataArray colours_{"RGB", {}, 3};
  FaceList faces_;
  GroupList groups_;
  /// The object first, if there is one, then the groups of the last "g".
  std::vector<Index> active_groups_;
  bool in_object_ = false;
  std::vector<Index> corners_;
  /// A face may name a vertex that comes later, so the range is checked at the end.
  std::int64_t highest_vertex_ = -1;
  std::size_t highest_vertex_position_ = 0;
};

}  // namespace

Surface read_obj(const std::filesystem::path& file, Notices& /*notices*/) {
  return ObjReader(file, read_text(file)).read();
}

void write_obj(OutputFile& out, const Surface& surface, const MeshWriteOptions& /*options*/,
               Notices& notices) {
  const TriangleMesh& mesh = surface.mesh;
  out.write(fmt::format("# {}\n", space_note(surface)));
  out.write_rows(mesh.vertex_count(), std::nullopt,
                 [&](ValueWriter& row, Index vertex) { row.text("v ").put(mesh.points[vertex]); });

  const auto names = storable_names(out.file(), surface.groups, " #\\", notices);
  const GroupSets groups = find_group_sets(surface);
  out.write_rows(mesh.triangle_count(), std::nullopt, [&](ValueWriter& row, Index triangle) {
    const Index set = groups.of_triangle[triangle];
    if (set != (triangle > 0 ? groups.of_triangle[triangle - 1] : 0)) {
      row.text("g");
      for (const Index group : groups.sets[set]) {
        row.text(" ").text(names[group]);
      }
      row.text("\n");
    }
    const auto [a, b, c] = mesh.triangles[triangle];
    row.text("f ").put(Triangle{a + 1, b + 1, c + 1});
  });
  for (std::size_t group = 0; group < names.size(); ++group) {
    const std::vector<Edge>& edges = surface.groups[group].edges;
    if (!edges.empty()) {
      out.write(fmt::format("g {}\n", names[group]));
      out.write_rows(count_of(edges), std::nullopt, [&](ValueWriter& row, Index i) {
        row.text("l ").put(edges[i][0] + 1).put(edges[i][1] + 1);
      });
    }
  }
}

}  // namespace surfheat
