#include "io/mesh/gmsh_faces.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/buckets.hpp"
#include "mesh/polygons.hpp"

namespace surfheat {
namespace {

/// Polygons, as places among an element's nodes.
using Pieces = std::vector<std::vector<int>>;

const Pieces& pieces_of(int corners, int nodes) {
  static const std::map<std::pair<int, int>, Pieces> pieces{
      {{2, 2}, {{0, 1}}},
      {{2, 3}, {{0, 2}, {2, 1}}},
      {{3, 3}, {{0, 1, 2}}},
      {{3, 6}, {{0, 3, 5}, {1, 4, 3}, {2, 5, 4}, {3, 4, 5}}},
      {{4, 4}, {{0, 1, 2, 3}}},
      {{4, 8}, {{0, 4, 7}, {1, 5, 4}, {2, 6, 5}, {3, 7, 6}, {4, 5, 6, 7}}},
      {{4, 9}, {{0, 4, 8, 7}, {1, 5, 8, 4}, {2, 6, 8, 5}, {3, 7, 8, 6}}}};
  return pieces.at({corners, nodes});
}

bool can_be_split(const GmshElementType& type) {
  constexpr int second_order[] = {8, 9, 10, 11, 16};  // Line, triangle, quads and tetrahedron.
  return type.nodes == type.corners || std::ranges::count(second_order, type.number) > 0;
}

/// The corners of a ten-node tetrahedron's face, then the nodes between them.
std::array<Index, 6> curved_face(std::span<const Index> tetrahedron, const Triangle& face) {
  constexpr int between[4][4] = {{0, 4, 6, 7}, {4, 1, 5, 9}, {6, 5, 2, 8}, {7, 9, 8, 3}};
  const auto place = [&](Index node) {
    return std::ranges::find(tetrahedron, node) - tetrahedron.begin();
  };
  const auto middle = [&](Index a, Index b) { return tetrahedron[between[place(a)][place(b)]]; };
  const auto [a, b, c] = face;
  return {a, b, c, middle(a, b), middle(b, c), middle(c, a)};
}

ElementShape shape_of(const GmshElementType& type) {
  switch (type.corners) {
    case 4:
      return ElementShape::tetrahedron;
    case 5:
      return ElementShape::pyramid;
    case 6:
      return ElementShape::wedge;
    default:
      return ElementShape::hexahedron;
  }
}

/// The first element that has all three nodes, or `no_index`.
Index element_with(const Buckets<Index>& elements_at, const Triangle& nodes) {
  const std::span<const Index> candidates = elements_at[nodes[0]];
  const auto found = std::ranges::find_if(candidates, [&](Index element) {
    return std::ranges::binary_search(elements_at[nodes[1]], element) &&
           std::ranges::binary_search(elements_at[nodes[2]], element);
  });
  return found == candidates.end() ? no_index : *found;
}

class FaceFinder {
 public:
  FaceFinder(const GmshContent& content, const std::vector<bool>& wanted,
             const std::vector<Index>& bodies, Notices& notices)
      : content_(content), wanted_(wanted), bodies_(bodies), notices_(notices) {
    for (Index element = 0; element < count_of(content.elements); ++element) {
      const GmshElementType& type = *content.elements[element].type;
      by_dimension_[type.dimension].push_back(element);
      // All or none are split, or neighbours would not meet.
      uses_all_nodes_ = uses_all_nodes_ && can_be_split(type);
    }
    std::vector<Index>& volumes = by_dimension_[3];
    if (std::ranges::any_of(volumes, [&](Index element) { return is_wanted(element); })) {
      std::erase_if(volumes, [&](Index element) { return !is_wanted(element); });
    }
  }

  GmshFaces find() && {
    if (!uses_all_nodes_) {
      note("of its curved elements only the corners are used");
    }
    if (!by_dimension_[3].empty()) {
      std::map<Index, std::vector<Index>> by_body;
      for (const Index element : by_dimension_[3]) {
        by_body[bodies_.empty() ? 0 : bodies_[element]].push_back(element);
      }
      for (const auto& [body, volumes] : by_body) {
        add_volume_boundary(volumes);
      }
      label_boundary();
      drop_faces_of_volume();
      if (bodies_.empty() && (wanted_.empty() || is_wanted(by_dimension_[3].front()))) {
        note(
            fmt::format("it is a volume mesh of {} elements: its boundary is taken, and only that "
                        "surface is simulated, not the inside",
                        by_dimension_[3].size()));
      }
    }
    for (const Index element : by_dimension_[2]) {
      add_polygons(used_nodes(element), content_.elements[element].type->corners);
      faces_.face_elements.resize(faces_.triangles.size(), element);
    }
    faces_.volume_elements.resize(faces_.triangles.size(), no_index);
    for (const Index element : by_dimension_[1]) {
      const std::span<const Index> nodes = used_nodes(element);
      for (const std::vector<int>& piece : pieces_of(2, count_of(nodes))) {
        faces_.edges.push_back({nodes[piece[0]], nodes[piece[1]]});
        faces_.line_elements.push_back(element);
      }
    }
    return std::move(faces_);
  }

 private:
  void note(const std::string& message) { notices_.note(content_.file.string() + ": " + message); }

  bool is_wanted(Index element) const { return !wanted_.empty() && wanted_[element]; }

  /// The elements of one dimension at each node, in rising order.
  Buckets<Index> elements_at_nodes(int dimension) const {
    return {count_of(content_.points), [&](const auto& put) {
              for (const Index element : by_dimension_[dimension]) {
                for (const Index node : used_nodes(element)) {
                  put(node, element);
                }
              }
            }};
  }

  std::span<const Index> used_nodes(Index number) const {
    const GmshElement& element = content_.elements[number];
    const std::span<const Index> nodes = content_.nodes_of(element);
    return uses_all_nodes_ ? nodes : nodes.first(element.type->corners);
  }

  void add_polygons(std::span<const Index> nodes, int corners) {
    std::array<Index, 4> polygon{};
    for (const std::vector<int>& piece : pieces_of(corners, count_of(nodes))) {
      std::ranges::transform(piece, polygon.begin(), [&](int place) { return nodes[place]; });
      triangulate_polygon(content_.points, std::span(polygon).first(piece.size()),
                          faces_.triangles);
    }
  }

  void add_volume_boundary(const std::vector<Index>& volumes) {
    std::vector<VolumeCell> cells(volumes.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const GmshElementType& type = *content_.elements[volumes[i]].type;
      cells[i].shape = shape_of(type);
      std::ranges::copy(used_nodes(volumes[i]).first(type.corners), cells[i].corners.begin());
    }
    const VolumeBoundary boundary = volume_boundary(content_.points, cells);
    for (std::size_t i = 0; i < boundary.triangles.size(); ++i) {
      const Index element = volumes[boundary.cells[i]];
      if (const auto nodes = used_nodes(element); nodes.size() == 10) {
        add_polygons(curved_face(nodes, boundary.triangles[i]), 3);
      } else {
        faces_.triangles.push_back(boundary.triangles[i]);
      }
      faces_.volume_elements.resize(faces_.triangles.size(), element);
    }
  }

  /// Finds the surface element that lies on each triangle of the boundary.
  void label_boundary() {
    const Buckets<Index> faces_at = elements_at_nodes(2);
    for (const Triangle& triangle : faces_.triangles) {
      faces_.face_elements.push_back(element_with(faces_at, triangle));
    }
  }

  /// Leaves the surface elements that stand off from the volume, such as a fin or a lid, and the
  /// wanted ones inside it.
  void drop_faces_of_volume() {
    if (by_dimension_[2].empty()) {
      return;
    }
    std::vector<bool> is_on_boundary(content_.elements.size());
    for (const Index element : faces_.face_elements) {
      if (element != no_index) {
        is_on_boundary[element] = true;
      }
    }
    const Buckets<Index> volumes_at = elements_at_nodes(3);
    std::erase_if(by_dimension_[2], [&](Index element) {
      const std::span<const Index> nodes = used_nodes(element);
      return is_on_boundary[element] ||
             (!is_wanted(element) &&
              element_with(volumes_at, {nodes[0], nodes[1], nodes[2]}) != no_index);
    });
  }

  const GmshContent& content_;
  const std::vector<bool>& wanted_;
  const std::vector<Index>& bodies_;
  Notices& notices_;
  std::array<std::vector<Index>, 4> by_dimension_;
  bool uses_all_nodes_ = true;
  GmshFaces faces_;
};

}  // namespace

GmshFaces find_faces(const GmshContent& content, const std::vector<bool>& wanted,
                     const std::vector<Index>& bodies, Notices& notices) {
  return FaceFinder(content, wanted, bodies, notices).find();
}

}  // namespace surfheat
