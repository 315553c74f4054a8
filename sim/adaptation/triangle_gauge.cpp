#include "sim/adaptation/triangle_gauge.hpp"

#include <algorithm>

#include "kernels/device.hpp"
#include "kernels/loaded_octree.hpp"
#include "mesh/octree_builder.hpp"
#include "mesh/repair/triangles.hpp"

namespace surfheat {
namespace {

class TriangleGauge final : public ErrorGauge {
 public:
  TriangleGauge(const TriangleMesh& mesh, const ErrorModel& model,
                const Mirrored<Index>& row_of_unknown, Scrutiny scrutiny)
      : mesh_(mesh), model_(model), row_of_unknown_(row_of_unknown), scrutiny_(scrutiny) {}

  Reading read(const Temperatures& temperatures, double span) override {
    const auto spread_of = [&](Index block) {
      const std::span rest = std::span(temperatures.stored_by_row, temperatures.count)
                                 .subspan(std::size_t{ErrorModel::block_rows} * block);
      const auto [low, high] = std::ranges::minmax(
          rest.first(std::min<std::size_t>(rest.size(), ErrorModel::block_rows)));
      return high - low;
    };
    if (std::vector<float> blocks =
            choose_blocks(model_.cells_of_block.key_count(), scrutiny_, spread_of);
        !bubbles_ || blocks != blocks_) {
      blocks_ = std::move(blocks);
      bubbles_.emplace(model_, row_of_unknown_, blocks_);
    }
    const double conducted = bubbles_->estimate(temperatures);
    const auto error_of = [&](Index site) {
      if (site < bubbles_->size()) {
        const auto [kelvins, energy] = bubbles_->error(site);
        return adjusted({kelvins, energy * bubbles_->count(site)}, vertices_of(site), span);
      }
      const auto& [difference, kelvins, energy] = model_.terms[site - bubbles_->size()];
      const double value = difference.of(temperatures);
      return Bubbles::CellError{kelvins * std::abs(value), energy * value * value};
    };
    return {tabulate(bubbles_->size() + count_of(model_.terms), error_of), conducted};
  }

  std::array<Vec3, 3> corners_of(Index piece) const override {
    const auto [a, b, c] = vertices_of(piece);
    return {mesh_.points[a], mesh_.points[b], mesh_.points[c]};
  }

  int dimensions() const override { return 2; }

  std::vector<double> sizes_for(const RawVector<double>& excesses,
                                double least_share) const override {
    std::vector<double> edges(mesh_.points.size(), HUGE_VAL);
    const auto shorten = [&](const Triangle& vertices, double share) {
      const auto [a, b, c] = vertices;
      const double edge = std::max(share, least_share) *
                          longest_side({mesh_.points[a], mesh_.points[b], mesh_.points[c]});
      for (const Index vertex : vertices) {
        edges[vertex] = edge > 0 ? std::min(edges[vertex], edge) : edges[vertex];
      }
    };
    // A flipped cell runs over other triangles than those at its corners, and these must gain
    // vertices.
    std::vector<Vec3> middles;
    std::vector<double> shares;
    for (Index site = 0; site < count_of(excesses); ++site) {
      const double excess = excesses[site];
      if (!(excess > 1)) {
        continue;
      }
      if (site >= bubbles_->size()) {
        // These errors are of first order.
        const auto [a, b, c, d, e, f] = model_.terms[site - bubbles_->size()].difference.unknowns;
        shorten({a, b, c}, 1 / excess);
        shorten({d, e, f}, 1 / excess);
        continue;
      }
      const Triangle vertices = vertices_of(site);
      const double share = std::isinf(excess) ? 0.5 : 1 / std::sqrt(excess);
      shorten(vertices, share);
      const Index cell = bubbles_->cell(site).index;
      for (int k = 0;
           k < 3 && (cell >= mesh_.triangle_count() || mesh_.triangles[cell] != vertices); ++k) {
        middles.push_back(0.5 * (mesh_.points[vertices[k]] + mesh_.points[vertices[(k + 1) % 3]]));
        shares.push_back(share);
      }
    }
    if (!middles.empty()) {
      const RawVector<SurfacePoint> found =
          open_cpu()->load(build_octree(mesh_))->nearest_points(middles);
      for (std::size_t i = 0; i < found.size(); ++i) {
        shorten(mesh_.triangles[found[i].triangle], shares[i]);
      }
    }
    return edges;
  }

 private:
  Triangle vertices_of(Index site) const {
    if (site < bubbles_->size()) {
      return bubbles_->cell(site).vertices;
    }
    const std::array<Index, 6>& unknowns =
        model_.terms[site - bubbles_->size()].difference.unknowns;
    return {unknowns[0], unknowns[1], unknowns[2]};
  }

  /// Less what roughness accounts for.
  Bubbles::CellError adjusted(Bubbles::CellError error, const Triangle& vertices,
                              double span) const {
    double shortfall = 1;
    double roughness = 0;
    for (const Index vertex : vertices) {
      if (const auto found = model_.shortfalls.find(vertex); found != model_.shortfalls.end()) {
        shortfall = std::max<double>(shortfall, found->second);
      }
      roughness = std::max(
          roughness, (model_.rough_kelvins.empty() ? 0 : model_.rough_kelvins[vertex]) +
                         (model_.rough_shares.empty() ? 0 : span * model_.rough_shares[vertex]));
    }
    error = error.beyond(roughness);
    return {shortfall * error.kelvins, error.energy};
  }

  const TriangleMesh& mesh_;
  const ErrorModel& model_;
  const Mirrored<Index>& row_of_unknown_;
  Scrutiny scrutiny_;
  std::vector<float> blocks_;
  std::optional<Bubbles> bubbles_;
};

}  // namespace

std::unique_ptr<ErrorGauge> make_triangle_gauge(const TriangleMesh& mesh, const ErrorModel& model,
                                                const Mirrored<Index>& row_of_unknown,
                                                Scrutiny scrutiny) {
  return std::make_unique<TriangleGauge>(mesh, model, row_of_unknown, scrutiny);
}

}  // namespace surfheat
