#include "mesh/refinement/refined_data.hpp"

#include <map>

#include "core/buckets.hpp"
#include "core/parallel_sort.hpp"
#include "mesh/refinement/locate.hpp"

namespace surfheat {
namespace {

std::vector<MeshPoint> locate_new_vertices(const EditableMesh& fine) {
  const Faces& faces = fine.faces();
  const Index first = faces.mesh.vertex_count();
  std::vector<MeshPoint> places;
  for (const Split& split : fine.splits()) {
    // Flips carry a triangle far from its source, but a parent is only half an edge away.
    Index start = split.source;
    for (const Index parent : split.parents) {
      if (parent >= first &&
          faces.face_of[places[parent - first].triangle] == faces.face_of[start]) {
        start = places[parent - first].triangle;
      }
    }
    if (split.is_new) {
      places.push_back(locate(faces, fine.mesh().points[split.vertex], start, 4 * faces.rounding));
    }
  }
  return places;
}

/// As an offset from the heaviest corner, so that a constant stays exactly constant.
double blend(const std::array<double, 3>& values, const std::array<double, 3>& weights) {
  const double base = values[std::ranges::max_element(weights) - weights.begin()];
  double offset = 0;
  for (int k = 0; k < 3; ++k) {
    offset += weights[k] > 0 && values[k] != base ? weights[k] * (values[k] - base) : 0;
  }
  return base + offset;
}

}  // namespace

void gather(std::vector<DataArray>& arrays, const std::vector<Index>& source) {
  for (DataArray& array : arrays) {
    std::vector<double> values(source.size() * array.components);
    parallel_for(source.size(), [&](std::size_t item) {
      std::ranges::copy(values_of(array, source[item]), values.data() + item * array.components);
    });
    array.values = std::move(values);
  }
}

void inherit_triangle_data(Surface& surface, Index old_count, const std::vector<Index>& source) {
  gather(surface.cell_arrays, source);
  if (surface.groups.empty()) {
    return;
  }
  const Buckets<Index> heirs(old_count, [&](const auto& put) {
    for (Index triangle = 0; triangle < count_of(source); ++triangle) {
      put(source[triangle], triangle);
    }
  });
  for (Group& group : surface.groups) {
    std::vector<Index> members;
    for (const Index old : group.triangles) {
      members.insert(members.end(), heirs[old].begin(), heirs[old].end());
    }
    parallel_sort(members);
    members.erase(std::unique(members.begin(), members.end()), members.end());
    group.triangles = std::move(members);
  }
}

void interpolate_point_arrays(std::vector<DataArray>& arrays, const EditableMesh& fine) {
  if (arrays.empty()) {
    return;
  }
  const std::vector<MeshPoint> places = locate_new_vertices(fine);
  const Faces& coarse = fine.faces();
  const std::size_t first = coarse.mesh.points.size();
  for (DataArray& array : arrays) {
    array.values.resize(fine.mesh().points.size() * array.components);
    parallel_for(places.size(), [&](std::size_t i) {
      const Triangle& corners = coarse.mesh.triangles[places[i].triangle];
      const Index nearest = std::ranges::min(corners, {}, [&](Index corner) {
        return squared_norm(coarse.mesh.points[corner] - fine.mesh().points[first + i]);
      });
      for (int component = 0; component < array.components; ++component) {
        const auto at = [&](Index vertex) { return values_of(array, vertex)[component]; };
        const double value =
            is_integer(array.type)
                ? at(nearest)
                : blend({at(corners[0]), at(corners[1]), at(corners[2])}, places[i].weights);
        array.values[(first + i) * array.components + component] =
            array.type == ScalarType::float32 ? static_cast<float>(value) : value;
      }
    });
  }
}

void split_group_edges(std::vector<Group>& groups, const std::vector<Split>& splits) {
  // Splits are found by their parents' numbers, so that an edge keeps to its own side of a seam.
  std::map<Edge, Index> middle_of;
  for (const Group& group : groups) {
    for (const Edge& edge : group.edges) {
      middle_of[undirected(edge)] = no_index;
    }
  }
  for (const Split& split : splits) {
    if (const auto edge = middle_of.find(split.parents); edge != middle_of.end()) {
      edge->second = split.vertex;
      for (const Index parent : split.parents) {
        middle_of.try_emplace(undirected({parent, split.vertex}), no_index);
      }
    }
  }
  for (Group& group : groups) {
    std::vector<Edge> pending(group.edges.rbegin(), group.edges.rend());
    group.edges.clear();
    while (!pending.empty()) {
      const Edge edge = pending.back();
      pending.pop_back();
      if (const Index middle = middle_of.at(undirected(edge)); middle == no_index) {
        group.edges.push_back(edge);
      } else {
        pending.insert(pending.end(), {Edge{middle, edge[1]}, Edge{edge[0], middle}});
      }
    }
  }
}

}  // namespace surfheat
