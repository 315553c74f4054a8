#include "mesh/repair/intrinsic_delaunay.hpp"

#include <deque>
#include <map>

#include "core/limits.hpp"
#include "core/parallel_scan.hpp"
#include "core/parallel_sort.hpp"
#include "mesh/repair/anisotropic_flips.hpp"
#include "mesh/repair/edge_rings.hpp"
#include "mesh/repair/flip_rounds.hpp"
#include "mesh/repair/glued_triangles.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

/// Gives each corner some slack, so that no triangle is flat by its lengths. Every edge at a vertex
/// grows alike: that adds slack at the vertex and takes none elsewhere, so the rest is untouched.
void mollify(Index vertex_count, const Mirrored<Index>& flat,
             RawVector<IntrinsicTriangle>& triangles) {
  RawVector<double> growth = filled(vertex_count, 0.0);
  for (const Index i : flat) {
    const IntrinsicTriangle& triangle = triangles[i];
    const std::array missing = missing_slack(triangle.lengths);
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

bool joins_fixed(const FlipRules& rules, const Edge& edge) {
  return !rules.fixed.empty() && rules.fixed[edge[0]] && rules.fixed[edge[1]];
}

/// For each side, whether the rules keep it from being glued. Empty if they keep none.
Mirrored<std::uint8_t> barred_sides(const MeshView& mesh, const EdgeRings& rings,
                                    const FlipRules& rules) {
  Mirrored<std::uint8_t> barred;
  if (std::ranges::find(rules.fixed, true) != rules.fixed.end()) {
    barred = flag_sides_between(
        mesh.processor, mesh,
        tabulate(mesh.vertex_count, [&](Index i) -> std::uint8_t { return rules.fixed[i]; }));
  }
  if (!rules.is_border) {
    return barred;
  }
  rings.links().host();
  const RawVector<std::uint8_t>& is_barred = barred.host();
  return tabulate(rings.side_count(), [&](Index side) -> std::uint8_t {
    return (!is_barred.empty() && is_barred[side] != 0) ||
           rules.is_border(side / 3, rings.next(side) / 3);
  });
}

GluedTriangles glued_mesh(const TriangleMesh& mesh, const MeshView& placed, const EdgeRings& rings,
                          const FlipRules& rules) {
  static_assert(3 * limits::triangles <= largest_glued_side);
  const Processor processor = placed.processor;
  IntrinsicTriangles triangles = measure_triangles(processor, placed);
  if (const Mirrored<Index> flat = find_slackless(processor, triangles); !flat.empty()) {
    mollify(mesh.vertex_count(), flat, triangles.edit());
  }
  Mirrored<SideLink> links =
      glue_twins(processor, triangles, rings, barred_sides(placed, rings, rules));
  return {std::move(triangles), std::move(links)};
}

/// What it does edge by edge is rare, and fetches the triangles to the host.
class Flipper {
 public:
  Flipper(GluedTriangles glued, const FlipRules& rules, Processor processor)
      : rules_(rules), processor_(processor), glued_(std::move(glued)) {
    if (!rules.lengths.empty()) {
      std::vector<std::array<double, 3>> metric(rules.lengths.begin(), rules.lengths.end());
      flip_in_metric(glued_, metric);
      glued_.set_lengths(metric);
    }
  }

  /// Most meshes need nothing more.
  void flip_single_sheet() {
    for (const Index side : glued_.flip_in_rounds(processor_, margin_)) {
      due_.push_back(side);
      flip_due_sides();
    }
  }

  void flip_tufted_cover() {
    const auto may_flip = [&](const Edge& edge) { return !joins_fixed(rules_, edge); };
    if (std::ranges::none_of(
            find_obtuse_rims(processor_, glued_.triangles(), glued_.links(), margin_ / 2),
            may_flip)) {
      return;
    }
    glued_.triangles().host();
    glued_.links().host();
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

  IntrinsicTriangles take_triangles() { return glued_.take_triangles(); }
  /// The triangle that each appended one is the second sheet of.
  const std::vector<Index>& first_sheets() const { return first_sheets_; }

 private:
  Edge edge_of(Index side) const {
    return undirected(side_ends(glued_.triangles()[side / 3].vertices, side));
  }

  bool is_fixed(Index side) const { return joins_fixed(rules_, edge_of(side)); }

  bool may_glue(Index a, Index b) const {
    const double length_a = glued_.triangles()[a / 3].lengths[a % 3];
    const double length_b = glued_.triangles()[b / 3].lengths[b % 3];
    return !is_fixed(a) && (!rules_.is_border || !rules_.is_border(a / 3, b / 3)) &&
           are_alike(length_a, length_b);
  }

  /// Whether the unglued sides of one edge may be glued in a tuft.
  bool may_tuft(const Edge& edge, std::span<const Index> sides) const {
    if (sides.size() == 1 && !rules_.uninsulated.empty()) {
      return !rules_.uninsulated[edge[0]] || !rules_.uninsulated[edge[1]];
    }
    return std::ranges::all_of(sides, [&](Index side) { return may_glue(side, sides.front()); });
  }

  void find_tufts() {
    std::vector<Index> loose = indices_where(glued_.side_count(), [&](Index side) {
      return glued_.twin(side) == no_index && !is_fixed(side);
    });
    parallel_sort(loose, [&](Index a, Index b) { return edge_of(a) < edge_of(b); });
    const auto gather = [&](std::size_t first, std::vector<std::span<const Index>>& tufts) {
      const Edge edge = edge_of(loose[first]);
      if (first > 0 && edge_of(loose[first - 1]) == edge) {
        return;
      }
      const auto rest = std::span(loose).subspan(first);
      const auto is_beyond = [&](Index side) { return edge_of(side) != edge; };
      const std::span sides(rest.begin(), std::ranges::find_if(rest, is_beyond));
      if (may_tuft(edge, sides)) {
        tufts.emplace_back(sides);
      }
    };
    for (const auto sides : collect<std::span<const Index>>(loose.size(), gather)) {
      tufts_.try_emplace(tufts_.end(), edge_of(sides.front()), sides.begin(), sides.end());
    }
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
  Processor processor_;
  GluedTriangles glued_;
  std::vector<Index> first_sheets_;
  /// The sides on each open or non-manifold edge that may be flipped, until `cover` glues them.
  std::map<Edge, std::vector<Index>> tufts_;
  std::deque<Index> due_;
  /// Leaves ties alone, such as the diagonals of a grid.
  double margin_ = 1e-12;
};

}  // namespace

IntrinsicTriangulation intrinsic_delaunay(const TriangleMesh& clean, const FlipRules& rules,
                                          Processor processor) {
  const PlacedMesh placed(processor, clean);
  return intrinsic_delaunay(clean, placed.view(), EdgeRings(placed.view()), rules);
}

IntrinsicTriangulation intrinsic_delaunay(const TriangleMesh& clean, const MeshView& placed,
                                          const EdgeRings& rings, const FlipRules& rules) {
  Flipper flipper(glued_mesh(clean, placed, rings, rules), rules, placed.processor);
  flipper.flip_single_sheet();
  flipper.flip_tufted_cover();
  return {flipper.take_triangles(), flipper.first_sheets()};
}

CotangentOperator delaunay_operator(const TriangleMesh& clean, Processor processor) {
  CotangentOperator result = cotangent_operator(
      clean.vertex_count(), intrinsic_delaunay(clean, {}, processor).triangles, processor);
  // Every edge is Delaunay, so what is below zero is the rounding of a tie.
  settle_signs(processor, result.neighbours, std::span<const bool>());
  return result;
}

}  // namespace surfheat
