#include "mesh/repair/intrinsic_delaunay.hpp"

#include <deque>
#include <map>
#include <numeric>

#include "kernels/parallel.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/glued_triangles.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

/// Gives each corner some slack, so that no triangle is flat by its lengths. Every edge at a vertex
/// grows alike: that adds slack at the vertex and takes none elsewhere, so the rest is untouched.
void mollify(Index vertex_count, std::vector<IntrinsicTriangle>& triangles) {
  constexpr double least_slack = 1e-13;  // A thousand times the rounding of a length.
  const auto shortfall = [&](const IntrinsicTriangle& triangle) {
    std::array missing = corner_slacks(triangle.lengths);
    for (double& each : missing) {
      each = least_slack * std::ranges::max(triangle.lengths) - each;
    }
    return missing;
  };
  const auto is_short = [&](std::size_t i) {
    return std::ranges::max(shortfall(triangles[i])) > 0;
  };
  if (!parallel_reduce(triangles.size(), false, is_short, std::logical_or<>{})) {
    return;
  }
  std::vector<double> growth(vertex_count);
  for (const IntrinsicTriangle& triangle : triangles) {
    const std::array missing = shortfall(triangle);
    for (int k = 0; k < 3; ++k) {
      growth[triangle.vertices[k]] = std::max(growth[triangle.vertices[k]], missing[k] / 2);
    }
  }
  parallel_for(triangles.size(), [&](std::size_t i) {
    for (int k = 0; k < 3; ++k) {
      const auto [from, to] = side_ends(triangles[i].vertices, k);
      triangles[i].lengths[k] += growth[from] + growth[to];
    }
  });
}

std::vector<IntrinsicTriangle> measure(const TriangleMesh& mesh, const FlipRules& rules) {
  std::vector<IntrinsicTriangle> triangles;
  // Room for second sheets, which would otherwise cost a copy of the whole list.
  triangles.reserve(mesh.triangles.size() + mesh.triangles.size() / 16);
  triangles.resize(mesh.triangles.size());
  parallel_for(mesh.triangle_count(), [&](Index i) {
    triangles[i] = {mesh.triangles[i],
                    rules.lengths.empty() ? side_lengths(mesh.corners(i)) : rules.lengths[i]};
  });
  mollify(mesh.vertex_count(), triangles);
  return triangles;
}

class Flipper {
 public:
  Flipper(const TriangleMesh& mesh, const FlipRules& rules)
      : rules_(rules), glued_(measure(mesh, rules)) {
    const EdgeRings rings(mesh);
    parallel_for(rings.side_count(), [&](Index side) {
      if (rings.twin(side) > side && may_glue(side, rings.twin(side))) {
        glued_.glue(side, rings.twin(side));
      }
    });
  }

  /// Most meshes need nothing more.
  void flip_single_sheet() {
    Flags is_due(glued_.side_count());
    parallel_for(glued_.side_count(), [&](Index side) {
      is_due[side] = glued_.twin(side) > side && glued_.needs_flip(side, margin_);
    });
    for (Index side = 0; side < glued_.side_count(); ++side) {
      if (is_due[side]) {
        due_.push_back(side);
        flip_due_sides();
      }
    }
  }

  void flip_tufted_cover() {
    find_tufts();
    std::vector<Index> seeds;
    for (const auto& [edge, sides] : tufts_) {
      double cotangents = 0;
      for (const Index side : sides) {
        cotangents += corner_cotangent(glued_.triangles()[side / 3].lengths, side % 3);
      }
      if (cotangents < -margin_) {
        seeds.push_back(sides.front() / 3);
      }
    }
    for (const Index triangle : seeds) {
      cover(triangle);
      flip_due_sides();
    }
  }

  std::vector<IntrinsicTriangle> take_triangles() { return glued_.take_triangles(); }
  /// The triangle that each appended one is the second sheet of.
  const std::vector<Index>& first_sheets() const { return first_sheets_; }

 private:
  Edge edge_of(Index side) const {
    return undirected(side_ends(glued_.triangles()[side / 3].vertices, side));
  }

  bool may_glue(Index a, Index b) const {
    const double length_a = glued_.triangles()[a / 3].lengths[a % 3];
    const double length_b = glued_.triangles()[b / 3].lengths[b % 3];
    const auto [from, to] = edge_of(a);
    return (rules_.fixed.empty() || !rules_.fixed[from] || !rules_.fixed[to]) &&
           (!rules_.is_border || !rules_.is_border(a / 3, b / 3)) &&
           std::abs(length_a - length_b) <= 1e-10 * length_a;
  }

  void find_tufts() {
    for (Index side = 0; side < glued_.side_count(); ++side) {
      if (glued_.twin(side) == no_index) {
        tufts_[edge_of(side)].push_back(side);
      }
    }
    std::erase_if(tufts_, [&](const auto& tuft) {
      const std::vector<Index>& sides = tuft.second;
      if (sides.size() == 1 && !rules_.uninsulated.empty()) {
        return rules_.uninsulated[tuft.first[0]] && rules_.uninsulated[tuft.first[1]];
      }
      return !std::ranges::all_of(sides, [&](Index side) { return may_glue(side, sides.front()); });
    });
  }

  /// Doubles the triangle and those on its tufts, where the second sheet of each is glued to the
  /// first sheet of the next. On an open edge, the next is the triangle itself.
  void cover(Index triangle) {
    if (glued_.is_doubled(triangle)) {
      return;
    }
    std::map<Index, Index> second_sheet;
    std::vector<std::vector<Index>> reached;
    for (std::vector<Index> pending{triangle}; !pending.empty();) {
      const Index next = pending.back();
      pending.pop_back();
      if (glued_.is_doubled(next)) {
        continue;
      }
      second_sheet[next] = glued_.double_triangle(next);
      first_sheets_.push_back(next);
      for (Index side = 3 * next; side < 3 * next + 3; ++side) {
        if (glued_.twin(side) == no_index && tufts_.contains(edge_of(side))) {
          reached.push_back(std::move(tufts_.extract(edge_of(side)).mapped()));
          for (const Index on_tuft : reached.back()) {
            pending.push_back(on_tuft / 3);
          }
        }
      }
    }
    for (const std::vector<Index>& sides : reached) {
      for (std::size_t i = 0; i < sides.size(); ++i) {
        glued_.glue(3 * second_sheet[sides[i] / 3] + sides[i] % 3, sides[(i + 1) % sides.size()]);
        due_.push_back(sides[(i + 1) % sides.size()]);
      }
    }
  }

  void flip_due_sides() {
    // In exact arithmetic flips end. Should rounding make them circle, a wider margin stops them.
    constexpr std::size_t patience = 4'000'000;
    for (std::size_t flips = 0; !due_.empty(); due_.pop_front()) {
      const Index side = due_.front();
      if (!glued_.needs_flip(side, margin_)) {
        continue;
      }
      if (glued_.is_doubled(side / 3)) {
        cover(glued_.twin(side) / 3);
      }
      const Index first = side - side % 3;
      const Index second = glued_.twin(side) - glued_.twin(side) % 3;
      glued_.flip(side);
      due_.insert(due_.end(), {first + 1, first + 2, second + 1, second + 2});
      if (++flips % patience == 0) {
        margin_ *= 2;
      }
    }
  }

  const FlipRules& rules_;
  GluedTriangles glued_;
  std::vector<Index> first_sheets_;
  /// The sides on each open or non-manifold edge that may be flipped, until `cover` glues them.
  std::map<Edge, std::vector<Index>> tufts_;
  std::deque<Index> due_;
  /// Leaves ties alone, such as the diagonals of a grid.
  double margin_ = 1e-12;
};

}  // namespace

IntrinsicTriangulation intrinsic_delaunay(const TriangleMesh& clean, const FlipRules& rules) {
  Flipper flipper(clean, rules);
  flipper.flip_single_sheet();
  flipper.flip_tufted_cover();
  // A flip leaves its triangles in their places in the list.
  std::vector<Index> source(clean.triangles.size() + flipper.first_sheets().size());
  std::iota(source.begin(), source.end(), 0);
  std::ranges::copy(flipper.first_sheets(), source.begin() + clean.triangle_count());
  return {flipper.take_triangles(), std::move(source)};
}

CotangentOperator delaunay_operator(const TriangleMesh& clean) {
  const std::vector<IntrinsicTriangle> triangles = intrinsic_delaunay(clean).triangles;
  CotangentOperator result = cotangent_operator(clean.vertex_count(), triangles);
  // Every edge is Delaunay, so what is below zero is the rounding of a tie.
  parallel_for(clean.vertex_count(), [&](Index vertex) {
    for (Neighbour& neighbour : result.neighbours[vertex]) {
      neighbour.weight = std::max(neighbour.weight, 0.0);
    }
  });
  return result;
}

}  // namespace surfheat
