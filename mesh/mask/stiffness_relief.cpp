#include "mesh/mask/stiffness_relief.hpp"

#include <algorithm>
#include <map>

#include "mesh/bool_array.hpp"
#include "mesh/mask/stiffness.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

double lower_median(RawVector<float> values) {
  const auto middle = values.begin() + (count_of(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The vertices in each of several cubes of voxels.
using Blocks = std::vector<std::vector<Index>>;

/// Eight sets of blocks, in each of which no two blocks touch. Relieving a vertex reaches three
/// edges, and so at most three voxels, from it. Threads can therefore share out a set.
std::array<Blocks, 8> distant_blocks(const StaircaseView& staircase,
                                     const std::vector<Index>& vertices) {
  constexpr int width = 32;  // In half voxels.
  std::map<std::array<int, 3>, std::vector<Index>> by_block;
  for (const Index vertex : vertices) {
    const auto [x, y, z] = staircase.sites[vertex].halves;
    by_block[{x / width, y / width, z / width}].push_back(vertex);
  }
  std::array<Blocks, 8> sets;
  for (auto& [block, members] : by_block) {
    sets[block[0] % 2 + 2 * (block[1] % 2) + 4 * (block[2] % 2)].push_back(std::move(members));
  }
  return sets;
}

/// Lowers the stiffness by trying small moves of one vertex at a time. Going back towards the
/// staircase would not do: with thick slices, its flat caps are too stiff beside its walls.
class Relief {
 public:
  Relief(const StaircaseView& staircase, RawVector<Vec3>& points)
      : staircase_(staircase),
        grid_(staircase.grid),
        points_(points),
        placed_(tabulate(points.size(), [&](std::size_t i) { return grid_.position(points[i]); })) {
  }

  void run(const RawVector<float>& stiffness) {
    goal_ = wanted_stiffness * lower_median(stiffness);
    std::vector<Index> stiff =
        indices_where(count_of(points_), [&](Index vertex) { return stiffness[vertex] > goal_; });
    constexpr int most_sweeps = 12;
    for (int sweep = 0; sweep < most_sweeps && !stiff.empty(); ++sweep) {
      stiff = relieve(stiff);
    }
  }

 private:
  double stiffness_at(Index vertex) const {
    return stiffness_of(staircase_, placed_.data(), vertex);
  }

  /// The vertex and its neighbours: those whose stiffness changes when it moves.
  std::vector<Index> neighbourhood(Index vertex) const {
    std::vector<Index> vertices{vertex};
    for (const Edge& far_edge : staircase_.fans[vertex]) {
      for (const Index other : far_edge) {
        if (std::ranges::find(vertices, other) == vertices.end()) {
          vertices.push_back(other);
        }
      }
    }
    return vertices;
  }

  double excess(const std::vector<Index>& vertices) const {
    double sum = 0;
    for (const Index vertex : vertices) {
      const double over = std::max(stiffness_at(vertex) / goal_ - 1, 0.0);
      sum += over * over;
    }
    return sum;
  }

  /// How many triangles at the vertex have turned their backs on the staircase's.
  std::ptrdiff_t turned_triangles(Index vertex) const {
    return std::ranges::count_if(staircase_.fans[vertex], [&](const Edge& far_edge) {
      const auto [a, b] = far_edge;
      const auto at_first = [&](Index corner) { return staircase_.sites[corner].point(); };
      return dot(area_vector({points_[vertex], points_[a], points_[b]}),
                 area_vector({at_first(vertex), at_first(a), at_first(b)})) <= 0;
    });
  }

  void place(Index vertex, const Vec3& point) {
    points_[vertex] = point;
    placed_[vertex] = grid_.position(point);
  }

  /// Takes the best of a few steps along each axis, if any lowers the excess nearby.
  void nudge(Index vertex) {
    const std::vector<Index> nearby = neighbourhood(vertex);
    const Vec3 start = points_[vertex];
    const std::ptrdiff_t turned = turned_triangles(vertex);
    Vec3 best = start;
    double least = excess(nearby);
    // Stiffness is 3 / height^2, so this is the height that the goal asks of the triangles.
    const double height = std::sqrt(3 / goal_);
    for (const double step : {0.1, -0.1, 0.4, -0.4}) {
      for (int axis = 0; axis < 3 && least > 0; ++axis) {
        if (staircase_.is_pinned(vertex, axis)) {
          continue;
        }
        Vec3 trial = start;
        trial[axis] += step * std::min(height / norm(grid_.axes[axis]), 0.5);
        place(vertex, staircase_.within_reach(vertex, trial));
        if (const double left = excess(nearby);
            left < least && turned_triangles(vertex) <= turned) {
          least = left;
          best = points_[vertex];
        }
      }
    }
    place(vertex, best);
  }

  bool is_relieved(Index vertex) const { return stiffness_at(vertex) < 1.05 * goal_; }

  /// Each move depends on the last. Returns whose stiffness may have changed.
  std::vector<Index> relieve_in_turn(const std::vector<Index>& stiff) {
    std::vector<Index> touched;
    for (const Index vertex : stiff) {
      for (const Index other : neighbourhood(vertex)) {
        if (!is_relieved(vertex)) {
          nudge(other);
          const std::vector<Index> nearby = neighbourhood(other);
          touched.insert(touched.end(), nearby.begin(), nearby.end());
        }
      }
    }
    return touched;
  }

  /// One sweep. Returns who is still stiff.
  std::vector<Index> relieve(const std::vector<Index>& stiff) {
    BoolArray touched(points_.size());
    for (const Blocks& blocks : distant_blocks(staircase_, stiff)) {
      const auto relieve_block = [&](std::size_t block) {
        for (const Index vertex : relieve_in_turn(blocks[block])) {
          touched[vertex] = true;
        }
      };
      parallel_for(blocks.size(), relieve_block, 1);
    }
    return indices_where(count_of(points_),
                         [&](Index vertex) { return touched[vertex] && !is_relieved(vertex); });
  }

  const StaircaseView& staircase_;
  const ImageGrid& grid_;
  RawVector<Vec3>& points_;
  /// The points in physical space.
  RawVector<Vec3> placed_;
  double goal_ = 0;
};

}  // namespace

void relieve_stiff_vertices(const StaircaseView& staircase, const RawVector<float>& stiffness,
                            RawVector<Vec3>& points) {
  Relief(staircase, points).run(stiffness);
}

}  // namespace surfheat
