#include "sim/smoothing/smoothing_operator.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "kernels/cpu/rate_bounds.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/locality.hpp"
#include "mesh/packing.hpp"
#include "mesh/repair/intrinsic_delaunay.hpp"

namespace surfheat {
namespace {

/// Calls `visit(vertex, unknown)` for each of the user's vertices that takes part.
template <class Visit>
void for_each_inside(const CleanMesh& clean, const std::vector<bool>& inside, const Visit& visit) {
  for (Index vertex = 0; vertex < count_of(clean.vertex_of); ++vertex) {
    if (clean.vertex_of[vertex] != no_index && (inside.empty() || inside[vertex])) {
      visit(vertex, clean.vertex_of[vertex]);
    }
  }
}

/// The areas are those of the whole surface. The weights come from flips that spare every edge
/// between two vertices outside, or heat would pass under a narrow gap in the region.
CotangentOperator operator_within(const TriangleMesh& mesh, const std::vector<bool>& outside,
                                  Processor processor) {
  CotangentOperator cotangent = delaunay_operator(mesh, processor);
  if (std::ranges::count(outside, true) > 0) {
    cotangent.neighbours =
        cotangent_operator(count_of(mesh.points),
                           intrinsic_delaunay(mesh, {.fixed = outside}, processor).triangles,
                           processor)
            .neighbours;
  }
  cotangent.neighbours.leave_gpu();
  return cotangent;
}

RawVector<Edge> flipped_edges(const TriangleMesh& mesh, const Buckets<Neighbour>& neighbours,
                              const std::vector<Index>& row_of_vertex) {
  const auto found =
      collect<Edge>(mesh.triangle_count(), [&](Index triangle, std::vector<Edge>& edges) {
        const auto [a, b, c] = mesh.triangles[triangle];
        for (const auto& [from, to] : {std::pair{a, b}, std::pair{b, c}, std::pair{c, a}}) {
          const std::span<const Neighbour> around = neighbours[from];
          if (std::ranges::find(around, to, &Neighbour::vertex) == around.end()) {
            edges.push_back({row_of_vertex[from], row_of_vertex[to]});
          }
        }
      });
  return {found.begin(), found.end()};
}

}  // namespace

SmoothingOperator smoothing_operator(const TriangleMesh& mesh, const std::vector<bool>& inside,
                                     std::optional<double> join_tolerance, Processor processor) {
  CleanMesh clean = clean_mesh(mesh, join_tolerance);
  if (clean.mesh().triangles.empty()) {
    throw BadInput("no triangle of the surface has any area");
  }
  const bool needs_sorting = is_scattered(clean.mesh());
  if (needs_sorting) {
    sort_by_place(clean);
  }
  std::vector<bool> outside(clean.mesh().points.size(), true);
  for_each_inside(clean, inside, [&](Index, Index unknown) { outside[unknown] = false; });
  const CotangentOperator cotangent = operator_within(clean.mesh(), outside, processor);

  std::vector<Index> unknown_of_row = needs_sorting
                                          ? all_indices(clean.mesh().vertex_count())
                                          : octree_order(clean.mesh()).vertex_of_row.to_vector();
  std::erase_if(unknown_of_row, [&](Index unknown) { return outside[unknown]; });
  const Index rows = count_of(unknown_of_row);
  if (rows == 0) {
    return {};
  }
  std::vector<Index> row_of_unknown(outside.size(), no_index);
  std::vector<double> area(rows);
  parallel_for(rows, [&](Index row) {
    row_of_unknown[unknown_of_row[row]] = row;
    area[row] = cotangent.area[unknown_of_row[row]];
  });
  const Buckets<Neighbour> weights(rows, rows, [&](Index row, const auto& put) {
    for (const Neighbour& neighbour : cotangent.neighbours[unknown_of_row[row]]) {
      if (const Index other = row_of_unknown[neighbour.vertex]; other != no_index) {
        put(row, {other, neighbour.weight});
      }
    }
  });

  const auto put_vertices = [&](const auto& put) {
    for_each_inside(clean, inside,
                    [&](Index vertex, Index unknown) { put(row_of_unknown[unknown], vertex); });
  };
  PackedOperator packed = pack(weights, area, area, RowOrder(tabulate(rows, std::identity())));
  const double fastest_rate = spectral_radius_bound(packed);
  return {std::move(packed), Buckets<Index>(rows, put_vertices), fastest_rate,
          flipped_edges(clean.mesh(), cotangent.neighbours, row_of_unknown)};
}

VertexMatrices matrices_at_vertices(const SmoothingOperator& spatial, Index vertex_count) {
  const PackedOperator& packed = spatial.packed;
  const auto share_of = [&](Index row) {
    return 1 / static_cast<double>(spatial.vertices[row].size());
  };
  VertexMatrices matrices{.row_starts = {0}, .mass = std::vector<double>(vertex_count)};
  std::vector<Index> row_of_vertex(vertex_count, no_index);
  for (Index row = 0; row < spatial.vertices.key_count(); ++row) {
    for (const Index vertex : spatial.vertices[row]) {
      row_of_vertex[vertex] = row;
      matrices.mass[vertex] = share_of(row) * packed.capacity[row];
    }
  }
  std::vector<Neighbour> entries;
  for (const Index row : row_of_vertex) {
    entries.clear();
    const auto add = [&](Index other, double value) {
      for (const Index vertex : spatial.vertices[other]) {
        entries.push_back({vertex, value * (share_of(row) * share_of(other))});
      }
    };
    if (row != no_index) {
      double diagonal = 0;
      packed.for_each_entry(row, [&](Index entry) {
        add(packed.neighbours[entry], -packed.conductances[entry]);
        diagonal += packed.conductances[entry];
      });
      add(row, diagonal);
    }
    std::ranges::sort(entries, {}, &Neighbour::vertex);
    for (const auto& [vertex, value] : entries) {
      matrices.columns.push_back(vertex);
      matrices.stiffness.push_back(value);
    }
    matrices.row_starts.push_back(std::ssize(matrices.columns));
  }
  return matrices;
}

}  // namespace surfheat
