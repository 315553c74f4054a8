#include <fmt/format.h>

#include "io/mesh/face_list.hpp"
#include "io/mesh/formats.hpp"
#include "io/mesh/space_note.hpp"
#include "io/text/encoding.hpp"
#include "io/text/numbers.hpp"
#include "io/text/value_reader.hpp"

namespace surfheat {
namespace {

/// What the keyword, [ST][C][N][4][n]OFF, says that each vertex has.
struct OffLayout {
  bool has_texture = false;
  bool has_colour = false;
  bool has_normal = false;
  bool is_homogeneous = false;
  bool states_dimension = false;
  std::optional<std::endian> order;
};

OffLayout read_keyword(TextReader& text) {
  const std::string_view word = text.word();
  OffLayout layout;
  const std::size_t end = lower_case(word).find("off");
  if (end == std::string::npos && parse_integer(word)) {  // The keyword is optional.
    text.put_back(word);
    return layout;
  }
  const std::string_view prefix = word.substr(0, end);
  if (end == std::string::npos || prefix.find_first_not_of("STCN4n") != std::string_view::npos) {
    text.fail_expecting("'OFF'", word);
  }
  const auto has = [&](char letter) { return prefix.find(letter) != std::string_view::npos; };
  layout = {has('T'), has('C'), has('N'), has('4'), has('n')};
  // Many files of the ModelNet collection have the counts joined to the keyword.
  text.put_back(word.substr(end + 3));
  const std::size_t after_keyword = text.position();
  if (same_word(text.word_on_line(), "binary")) {
    text.line();
    layout.order = std::endian::big;
  } else {
    text.move_to(after_keyword);
  }
  return layout;
}

void read_rest_of_line(TextReader& text, std::vector<double>& numbers) {
  for (auto word = text.word_on_line(); !word.empty(); word = text.word_on_line()) {
    numbers.push_back(text.to_number(word));
  }
}

void read_floats(ValueReader& values, Index count, std::vector<double>& numbers) {
  for (Index i = 0; i < count; ++i) {
    numbers.push_back(values.number(ScalarType::float32));
  }
}

/// Colours are optional item by item. They become an array if all have one, of the same length.
class Colours {
 public:
  /// Gives `colour` to the items that have none yet, among the first `items`.
  void extend(std::span<const double> colour, Index items) {
    if (array_.values.empty()) {
      array_.components = count_of(colour);
    }
    complete_ = complete_ && count_of(colour) == array_.components &&
                (colour.size() == 3 || colour.size() == 4);
    if (complete_) {
      extend_array(array_, colour, items);
    }
  }

  void add_to(std::vector<DataArray>& arrays) && {
    if (complete_) {
      array_.name = array_.components == 3 ? "RGB" : "RGBA";
      arrays.push_back(std::move(array_));
    }
  }

 private:
  DataArray array_;
  bool complete_ = true;
};

void read_vertices(TextReader& text, ValueReader& values, const OffLayout& layout, Index count,
                   int dimension, Surface& surface) {
  DataArray normals{"normals", {}, 3};
  Colours colours;
  std::vector<double> numbers;
  surface.mesh.points.reserve(count);
  for (Index vertex = 0; vertex < count; ++vertex) {
    Vec3 point;
    for (int axis = 0; axis < dimension; ++axis) {
      point[axis] = values.number(ScalarType::float32);
    }
    const double weight = layout.is_homogeneous ? values.number(ScalarType::float32) : 1;
    surface.mesh.points.push_back(values.checked_point(point / weight));
    read_floats(values, layout.has_normal ? 3 : 0, normals.values);
    const int texture_size = layout.has_texture ? 2 : 0;
    numbers.clear();
    if (values.is_binary()) {
      read_floats(values, (layout.has_colour ? 4 : 0) + texture_size, numbers);
    } else {
      read_rest_of_line(text, numbers);
    }
    numbers.resize(std::max(count_of(numbers) - texture_size, 0));
    colours.extend(numbers, vertex + 1);
  }
  if (layout.has_normal) {
    surface.point_arrays.push_back(std::move(normals));
  }
  if (layout.has_colour) {
    std::move(colours).add_to(surface.point_arrays);
  }
}

void read_faces(TextReader& text, ValueReader& values, Index count, Surface& surface) {
  const auto read_count = [&](std::string_view items) {
    return values.checked_count(values.integer(ScalarType::int32), 1, 4, items);
  };
  FaceList faces;
  faces.reserve(count);
  Colours colours;
  std::vector<Index> corners;
  std::vector<double> colour;
  for (Index face = 0; face < count; ++face) {
    corners.resize(read_count("corners of a face"));
    for (Index& corner : corners) {
      corner =
          values.checked_vertex(values.integer(ScalarType::int32), surface.mesh.vertex_count());
    }
    faces.add_polygon(corners);
    colour.clear();
    if (values.is_binary()) {
      read_floats(values, read_count("components of a colour"), colour);
    } else {
      read_rest_of_line(text, colour);
    }
    colours.extend(colour, faces.triangle_count());
  }
  std::move(colours).add_to(surface.cell_arrays);
  surface.mesh.triangles = std::move(faces).triangulate(surface.mesh.points);
}

/// Few writers list the edges that they count. Their lines are too short to be faces.
void pass_edges(TextReader& text, std::int64_t count) {
  for (; count > 0; --count) {
    const std::size_t start = text.position();
    const bool is_pair = !text.word().empty() && !text.word_on_line().empty();
    text.word_on_line();
    if (!is_pair || !text.word_on_line().empty()) {
      text.move_to(start);
      return;
    }
  }
}

}  // namespace

Surface read_off(const std::filesystem::path& file, Notices& notices) {
  const std::string bytes = read_text(file);
  TextReader text(file, bytes, '#');
  const OffLayout layout = read_keyword(text);
  ValueReader values(text, layout.order);
  const std::int64_t dimension = layout.states_dimension ? values.integer(ScalarType::int32) : 3;
  if (dimension != 2 && dimension != 3) {
    values.fail(fmt::format("its points have {} coordinates, where 2 or 3 are needed", dimension));
  }
  const Index vertices = values.checked_count(values.integer(ScalarType::int32), 2, 8, "vertices");
  const Index faces = values.checked_count(values.integer(ScalarType::int32), 1, 8, "faces");
  // Text may leave out the count of edges.
  const std::int64_t edges = values.is_binary() ? values.integer(ScalarType::int32)
                                                : parse_integer(text.word_on_line()).value_or(0);
  Surface surface;
  read_space_note(bytes.substr(0, text.position()), surface);
  read_vertices(text, values, layout, vertices, static_cast<int>(dimension), surface);
  read_faces(text, values, faces, surface);
  pass_edges(text, values.is_binary() ? 0 : edges);
  text.expect_end(notices);
  return surface;
}

void write_off(OutputFile& out, const Surface& surface, const MeshWriteOptions& /*options*/,
               Notices& /*notices*/) {
  const TriangleMesh& mesh = surface.mesh;
  // Simple readers know no comments, so there is none unless it says something.
  const bool has_note = surface.space || surface.unit;
  out.write(fmt::format("OFF\n{}{} {} 0\n", has_note ? "# " + space_note(surface) + "\n" : "",
                        mesh.vertex_count(), mesh.triangle_count()));
  out.write_rows(mesh.vertex_count(), std::nullopt,
                 [&](ValueWriter& row, Index vertex) { row.put(mesh.points[vertex]); });
  out.write_rows(mesh.triangle_count(), std::nullopt, [&](ValueWriter& row, Index triangle) {
    row.put(3).put(mesh.triangles[triangle]);
  });
}

}  // namespace surfheat
