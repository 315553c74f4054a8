#include "mesh/solid/cut_cells.hpp"

#include <algorithm>

#include "core/parallel_scan.hpp"
#include "core/parallel_sets.hpp"
#include "mesh/solid/pieces.hpp"

namespace surfheat {
namespace {

/// Spans the directions in which some facets face, counting those within 25 degrees as one.
std::vector<Vec3> normal_directions(const Cuts& cuts, Index cell) {
  constexpr double least_sine = 0.42;
  constexpr double least_share = 1e-3;
  std::vector<Vec3> basis;
  const auto rest_of = [&](const Facet& facet) {
    Vec3 rest = facet.normal;
    for (const Vec3& known : basis) {
      rest -= dot(rest, known) * known;
    }
    return norm(rest) > least_sine ? facet.area * rest : Vec3{};
  };
  double largest = 0;
  while (basis.size() < 3) {
    const Vec3 lead =
        rest_of(cuts.facets[std::ranges::max(cuts.facets_of_cell[cell], {}, [&](Index i) {
          return squared_norm(rest_of(cuts.facets[i]));
        })]);
    largest = std::max(largest, norm(lead));
    if (!(norm(lead) > least_share * largest)) {
      break;
    }
    Vec3 sum;
    for (const Index i : cuts.facets_of_cell[cell]) {
      const Vec3 rest = rest_of(cuts.facets[i]);
      if (norm(cross(rest, lead)) < least_sine * norm(rest) * norm(lead)) {
        sum += std::copysign(1, dot(rest, lead)) * rest;
      }
    }
    basis.push_back(normalized(sum));
  }
  return basis;
}

class CellCutter {
 public:
  CellCutter(const TriangleMesh& mesh, std::span<const Index> body_of_triangle, SolidCells& cells)
      : placed_(placed_in(cells.tree, mesh)),
        body_of_triangle_(body_of_triangle),
        cells_(cells),
        tree_(cells.tree),
        leaves_(tree_.leaves()) {}

  Cuts run(const SurfaceSearch& search) && {
    parallel_for(count_of(leaves_), [&](Index leaf) { tree_[leaves_[leaf]] = leaf; });
    cuts_.facets = find_facets(tree_, placed_);
    cuts_.first_facets = tabulate(placed_.triangle_count() + 1, [&](Index triangle) {
      return static_cast<Index>(
          std::ranges::lower_bound(cuts_.facets, triangle, {}, &Facet::triangle) -
          cuts_.facets.begin());
    });
    const Buckets<Index> facets_of_leaf(
        count_of(leaves_), count_of(cuts_.facets),
        [&](Index i, const auto& put) { put(tree_[cuts_.facets[i].leaf], i); });
    number_cells(facets_of_leaf, bodies_of_whole_leaves(facets_of_leaf, search));
    cuts_.facets_of_cell =
        Buckets<Index>(cells_.size(), count_of(cuts_.facets), [&](Index i, const auto& put) {
          if (cuts_.facets[i].cell != no_index) {
            put(cuts_.facets[i].cell, i);
          }
        });
    connect_cells();
    parallel_for(cells_.size(), [&](Index cell) { finish_shape(cell); });
    return std::move(cuts_);
  }

 private:
  /// Leaves without facets that touch lie in the same body, or in none, so one ray serves them all.
  RawVector<Index> bodies_of_whole_leaves(const Buckets<Index>& facets_of_leaf,
                                          const SurfaceSearch& search) const {
    ConcurrentSets sets(count_of(leaves_));
    parallel_for(count_of(leaves_), [&](Index leaf) {
      for (int side = 0; side < 6 && facets_of_leaf[leaf].empty(); ++side) {
        const auto next = tree_.find(leaves_[leaf].key.beside(side / 2, step_across(side)));
        if (next && !tree_.is_split(*next) && facets_of_leaf[tree_[*next]].empty()) {
          sets.merge(leaf, tree_[*next]);
        }
      }
    });
    const RawVector<Index> of_first = tabulate(count_of(leaves_), [&](Index leaf) {
      if (!facets_of_leaf[leaf].empty() || sets.find(leaf) != leaf) {
        return no_index;
      }
      const std::vector<Index> bodies =
          search.bodies_at(tree_.point_at(leaves_[leaf].key.centre()), body_of_triangle_);
      return bodies.empty() ? no_index : bodies.front();
    });
    return tabulate(count_of(leaves_), [&](Index leaf) { return of_first[sets.find(leaf)]; });
  }

  void number_cells(const Buckets<Index>& facets_of_leaf, const RawVector<Index>& bodies) {
    RawVector<Index> counts(leaves_.size());
    pieces_ = collect<SolidPiece>(count_of(leaves_), [&](Index leaf, std::vector<SolidPiece>& all) {
      const Index before = count_of(all);
      if (bodies[leaf] != no_index) {
        all.push_back({bodies[leaf]});
      } else if (!facets_of_leaf[leaf].empty()) {
        std::ranges::copy(
            find_pieces(cuts_.facets, facets_of_leaf[leaf], placed_, body_of_triangle_),
            std::back_inserter(all));
      }
      counts[leaf] = count_of(all) - before;
    });
    const auto starts = prefix_sums<Index>(counts.size(), [&](auto leaf) { return counts[leaf]; });
    cells_.keys.resize(pieces_.size());
    cells_.shapes.resize(pieces_.size());

    parallel_for(count_of(leaves_), [&](Index leaf) {
      tree_[leaves_[leaf]] = counts[leaf] > 0 ? starts[leaf] : no_index;
      for (Index cell = starts[leaf]; cell < starts[leaf + 1]; ++cell) {
        const SolidPiece& piece = pieces_[cell];
        cells_.keys[cell] = leaves_[leaf].key;
        cells_.shapes[cell] = {.share = piece.volume,
                               .centroid = piece.centroid,
                               .body = piece.body,
                               .open_sides = 0,
                               .is_cut = bodies[leaf] == no_index,
                               .bounds = piece.bounds};
      }
      for (const Index i : facets_of_leaf[leaf]) {
        cuts_.facets[i].cell += cuts_.facets[i].cell == no_index ? 0 : starts[leaf];
      }
    });
  }

  /// The cells of that body in a leaf that are open on a side.
  std::vector<Index> open_cells(const CellTree::Node& leaf, Index body, int side) const {
    std::vector<Index> open;
    for (Index cell = tree_[leaf];
         cell >= 0 && cell < cells_.size() && cells_.keys[cell] == leaf.key; ++cell) {
      if (pieces_[cell].body == body && pieces_[cell].apertures[side] > 0) {
        open.push_back(cell);
      }
    }
    return open;
  }

  bool share_a_triangle(Index cell, Index other) const {
    return std::ranges::any_of(cuts_.facets_of_cell[cell], [&](Index i) {
      return std::ranges::count(cuts_.facets_of(cuts_.facets[i].triangle), other, &Facet::cell) > 0;
    });
  }

  /// Where a leaf has several pieces, the surface shows which of them a cell runs on into.
  std::vector<Index> continuations(Index cell, int side, const CellTree::Node& next) const {
    std::vector<Index> open = open_cells(next, pieces_[cell].body, side ^ 1);
    if (open.size() < 2) {
      return open;
    }
    const Vec3 place = cells_.keys[cell].place(pieces_[cell].centroid);
    const Index nearest = std::ranges::min(open, {}, [&](Index other) {
      double least = HUGE_VAL;
      for (const Index i : cuts_.facets_of_cell[other]) {
        const Facet& facet = cuts_.facets[i];
        const Vec3 offset = next.key.place(facet.centroid) - place;
        least = std::min(least, norm(offset) + (dot(offset, facet.normal) < 0 ? 1 : 0));
      }
      return least;
    });
    std::erase_if(open, [&](Index other) { return !share_a_triangle(cell, other); });
    return open.empty() ? std::vector{nearest} : open;
  }

  /// The smaller cell of each face finds it, or the lower one.
  template <class Put>
  void find_faces_of(Index cell, const Put& put) const {
    const CellKey& key = cells_.keys[cell];
    const double square = cells_.width(cell) * cells_.width(cell);
    for (int side = 0; side < 6; ++side) {
      const double aperture = pieces_[cell].apertures[side];
      const auto next = tree_.find(key.beside(side / 2, step_across(side)));
      if (aperture == 0 || !next || tree_.is_split(*next) ||
          (next->key.level == key.level && side % 2 == 0)) {
        continue;
      }
      const std::vector<Index> others = continuations(cell, side, *next);
      double total = 0;
      for (const Index other : others) {
        total += pieces_[other].apertures[side ^ 1];
      }
      for (const Index other : others) {
        const double area = square * aperture * pieces_[other].apertures[side ^ 1] / total;
        put(cell, CellFace{other, side, area});
        put(other, CellFace{cell, side ^ 1, area});
      }
    }
  }

  void connect_cells() {
    cuts_.faces = Buckets<CellFace>(cells_.size(), cells_.size(),
                                    [&](Index cell, const auto& put) { find_faces_of(cell, put); });
    parallel_for(cells_.size(), [&](Index cell) {
      std::ranges::sort(cuts_.faces[cell], {},
                        [](const CellFace& face) { return std::pair(face.side, face.other); });
    });
  }

  /// A sliver's node lies as deep as its larger neighbours', so that no node is near the surface.
  Vec3 inner_point(Index cell) const {
    const CellKey& key = cells_.keys[cell];
    const double own = cells_.volume(cell);
    const double cube = own / pieces_[cell].volume;
    double largest = 0;
    for (const CellFace& face : cuts_.faces[cell]) {
      largest = std::max(largest, std::min(cells_.volume(face.other), cube));
    }
    const double pull = 0.3 * std::max(1 - 2 * own / largest, 0.0) * cells_.width(cell);
    Vec3 sum = own * key.place(pieces_[cell].centroid);
    double total = own;
    for (const CellFace& face : cuts_.faces[cell]) {
      const double weight = pull * face.area * std::max(1 - own / cells_.volume(face.other), 0.0);
      sum += weight * cells_.keys[face.other].place(pieces_[face.other].centroid);
      total += weight;
    }
    return (sum / total - key.place({})) / key.size();
  }

  void finish_shape(Index cell) {
    CellShape& shape = cells_.shapes[cell];
    for (const CellFace& face : cuts_.faces[cell]) {
      shape.open_sides |= 1 << face.side;
    }
    if (shape.is_cut) {
      const Vec3 offset = inner_point(cell) - shape.node;
      for (const Vec3& direction : normal_directions(cuts_, cell)) {
        shape.node += dot(offset, direction) * direction;
      }
    }
  }

  TriangleMesh placed_;
  std::span<const Index> body_of_triangle_;
  SolidCells& cells_;
  CellTree& tree_;
  std::vector<CellTree::Node> leaves_;
  std::vector<SolidPiece> pieces_;
  Cuts cuts_;
};

}  // namespace

Cuts cut_into_cells(const TriangleMesh& mesh, std::span<const Index> body_of_triangle,
                    const SurfaceSearch& search, SolidCells& cells) {
  return CellCutter(mesh, body_of_triangle, cells).run(search);
}

}  // namespace surfheat
