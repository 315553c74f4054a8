#include "sim/adaptation/mesh_error.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/device.hpp"
#include "kernels/loaded_octree.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/octree_builder.hpp"
#include "mesh/repair/point_tree.hpp"
#include "mesh/repair/triangles.hpp"
#include "sim/extremes.hpp"
#include "sim/state_archive.hpp"

namespace surfheat {
namespace {

/// Of a large mesh's blocks, those in which the field spreads most, and the sample of the others.
constexpr Index steepest_blocks = 32;
constexpr Index sampled_blocks = 16;

}  // namespace

MeshErrorEstimator::MeshErrorEstimator(const TriangleMesh& mesh, const ErrorModel& model,
                                       const std::vector<Index>& row_of_unknown, Scrutiny scrutiny)
    : mesh_(mesh),
      model_(model),
      row_of_unknown_(row_of_unknown),
      scrutiny_(scrutiny),
      singular_candidates_(indices_where(mesh.vertex_count(),
                                         [&](Index vertex) {
                                           return (model.roles[vertex] &
                                                   (ErrorModel::may_jump | ErrorModel::alone)) != 0;
                                         })),
      radius_(singular_candidates_.empty() ? 0 : singular_radius * norm(bounds_of(mesh).size())) {}

// A field cannot bend much within a block without spreading there.
std::vector<float> MeshErrorEstimator::choose_blocks(const Temperatures& temperatures) const {
  const Index count = model_.cells_of_block.key_count();
  if (scrutiny_ != Scrutiny::sample || count <= steepest_blocks + sampled_blocks) {
    return std::vector<float>(count, 1);
  }
  RawVector<double> spreads(count);
  const auto measure = [&](Index block) {
    const std::span rest = std::span(temperatures.stored_by_row, temperatures.count)
                               .subspan(std::size_t{ErrorModel::block_rows} * block);
    const auto [low, high] =
        std::ranges::minmax(rest.first(std::min<std::size_t>(rest.size(), ErrorModel::block_rows)));
    spreads[block] = high - low;
  };
  parallel_for(count, measure, 64);
  std::vector<Index> order = all_indices(count);
  std::ranges::stable_sort(order, [&](Index a, Index b) { return spreads[a] > spreads[b]; });
  std::vector<float> counts(count);
  for (const Index block : std::span(order).first(steepest_blocks)) {
    counts[block] = 1;
  }
  // The others are drawn in proportion to the energy that they hold.
  const std::span others = std::span(order).subspan(steepest_blocks);
  const auto energy = [&](Index block) { return spreads[block] * spreads[block]; };
  const double stride =
      std::transform_reduce(others.begin(), others.end(), 0.0, std::plus<>(), energy) /
      sampled_blocks;
  double before = stride / 2;
  for (const Index block : others.first(stride > 0 ? others.size() : 0)) {
    const double draws =
        std::floor((before + energy(block)) / stride) - std::floor(before / stride);
    counts[block] = draws > 0 ? static_cast<float>(draws * stride / energy(block)) : 0;
    before += energy(block);
  }
  return counts;
}

// A fixed point has no steady flow to converge to, and neither has a jump between fixed values.
std::vector<Vec3> MeshErrorEstimator::singular_points(const Temperatures& temperatures,
                                                      double span) const {
  if (singular_candidates_.empty()) {
    return {};
  }
  const PointTree candidates(mesh_.points, singular_candidates_);
  return collect<Vec3>(singular_candidates_.size(), [&](std::size_t i, std::vector<Vec3>& points) {
    const Index vertex = singular_candidates_[i];
    const auto jumps_to = [&](Index other) {
      return std::abs(temperatures[other] - temperatures[vertex]) > 0.02 * span;
    };
    if ((model_.roles[vertex] & ErrorModel::alone) != 0 ||
        candidates.any_within(mesh_.points[vertex], radius_ / 2, jumps_to)) {
      points.push_back(mesh_.points[vertex]);
    }
  });
}

Triangle MeshErrorEstimator::vertices_of(Index site) const {
  if (site < bubbles_->size()) {
    return model_.cells[bubbles_->cell(site)].vertices;
  }
  const std::array<Index, 6>& unknowns = model_.terms[site - bubbles_->size()].difference.unknowns;
  return {unknowns[0], unknowns[1], unknowns[2]};
}

Bubbles::CellError MeshErrorEstimator::adjusted(Bubbles::CellError error, const Triangle& vertices,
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

RawVector<Bubbles::CellError> MeshErrorEstimator::errors_now(const Temperatures& temperatures,
                                                             double span) {
  RawVector<Bubbles::CellError> errors =
      tabulate(bubbles_->size() + count_of(model_.terms), [&](Index site) {
        if (site < bubbles_->size()) {
          const auto [kelvins, energy] = bubbles_->error(site);
          return adjusted({kelvins, energy * bubbles_->count(site)}, vertices_of(site), span);
        }
        const auto& [difference, kelvins, energy] = model_.terms[site - bubbles_->size()];
        const double value = difference.of(temperatures);
        return Bubbles::CellError{kelvins * std::abs(value), energy * value * value};
      });
  std::vector<PointTree::Entry> points;
  for (const Vec3& point : singular_points(temperatures, span)) {
    points.push_back({point});
  }
  if (!points.empty()) {
    const PointTree singular(std::move(points));
    const auto is_near = [&](Index vertex) {
      return singular.any_within(mesh_.points[vertex], radius_, [](Index /*id*/) { return true; });
    };
    for (const Index site : indices_where(count_of(errors), [&](Index i) {
           return std::ranges::all_of(vertices_of(i), is_near);
         })) {
      singular_.offer(std::min(errors[site].kelvins, span), mesh_.points[vertices_of(site)[0]]);
      errors[site] = {};
    }
  }
  return errors;
}

// The error's energy over the watts conducted is the error of the drop that drives them, and over
// that drop it is the error of the watts.
void MeshErrorEstimator::judge(const Temperatures& temperatures, double span) {
  if (std::vector<float> blocks = choose_blocks(temperatures); !bubbles_ || blocks != blocks_) {
    blocks_ = std::move(blocks);
    bubbles_.emplace(model_, row_of_unknown_, blocks_);
  }
  const double conducted = bubbles_->estimate(temperatures);
  const RawVector<Bubbles::CellError> errors = errors_now(temperatures, span);
  const auto place_of = [&](const Bubbles::CellError& error) {
    const auto [a, b, c] = vertices_of(static_cast<Index>(&error - errors.data()));
    return triangle_centroid({mesh_.points[a], mesh_.points[b], mesh_.points[c]});
  };
  if (errors.empty()) {
    return;
  }
  const Bubbles::CellError& greatest =
      *std::ranges::max_element(errors, {}, &Bubbles::CellError::kelvins);
  if (std::isinf(greatest.kelvins)) {
    is_blind_ = true;
    worst_.place = place_of(greatest);
  } else {
    worst_.offer(greatest.kelvins, place_of(greatest));
  }
  const auto [low, high] =
      extremes_over(temperatures.count, [&](Index row) { return temperatures.stored_by_row[row]; });
  const double range = temperatures.scale.unit * (high - low);
  const double energy =
      parallel_sum(errors.size(), [&](std::size_t i) { return errors[i].energy; });
  if (conducted > 0 && range > 0) {
    // Growth compounds the error in a front's pace, which is its mean one, and not its worst
    // cell's.
    worst_.offer((1 + folds_) * energy / conducted, place_of(greatest));
    watts_ = std::max(watts_, energy / range);
    note_throughput(conducted);
  }
  if (scrutiny_ == Scrutiny::pilot) {
    record_demands(errors, conducted, range);
  }
}

// A cell cut into n leaves 1/n of its energy, so the fewest cells for a given sum go as its root.
void MeshErrorEstimator::record_demands(const RawVector<Bubbles::CellError>& errors,
                                        double conducted, double range) {
  kelvins_at_.resize(errors.size());
  watts_at_.resize(errors.size());
  const auto root = [&](std::size_t i) { return std::sqrt(std::max(errors[i].energy, 0.0)); };
  const double roots = conducted > 0 && range > 0 ? parallel_sum(errors.size(), root) : 0;
  parallel_for(errors.size(), [&](std::size_t i) {
    const double energy = roots * root(i);
    kelvins_at_[i] = std::max(
        {kelvins_at_[i], errors[i].kelvins, energy > 0 ? (1 + folds_) * energy / conducted : 0});
    watts_at_[i] = std::max(watts_at_[i], energy > 0 ? energy / range : 0);
  });
}

MeshError MeshErrorEstimator::error(double span) const {
  if (!(span > 0)) {
    return {is_blind_ ? 1.0 : 0.0, worst_.place};
  }
  const double of_powers = model_.powers_matter && throughput_ > 0 && worst_.kelvins > 1e-9 * span
                               ? watts_ / throughput_
                               : 0;
  const double share = std::max({worst_.kelvins / span, of_powers, is_blind_ ? 1.0 : 0.0});
  return {share, worst_.place, singular_.kelvins / span, singular_.place};
}

std::vector<double> MeshErrorEstimator::edges_for(double goal, double span,
                                                  double least_share) const {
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
  for (Index site = 0; site < count_of(kelvins_at_); ++site) {
    const double of_powers =
        model_.powers_matter && throughput_ > 0 ? watts_at_[site] / throughput_ : 0;
    const double of_temperatures = kelvins_at_[site] > 0 ? kelvins_at_[site] / span : 0;
    const double excess = std::max(of_temperatures, of_powers) / goal;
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
    const Index cell = bubbles_->cell(site);
    for (int k = 0; k < 3 && (cell >= mesh_.triangle_count() || mesh_.triangles[cell] != vertices);
         ++k) {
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

void MeshErrorEstimator::serialize(StateArchive& archive) {
  for (const auto& [name, worst] :
       {std::pair{"mesh_error.", &worst_}, {"mesh_error.singular.", &singular_}}) {
    std::vector<double> place{worst->place.x, worst->place.y, worst->place.z};
    archive.number(name + std::string("kelvins"), worst->kelvins);
    archive.list(name + std::string("place"), place);
    worst->place = {place[0], place[1], place[2]};
  }
  archive.number("mesh_error.is_blind", is_blind_);
  archive.number("mesh_error.watts", watts_);
  archive.number("mesh_error.throughput", throughput_);
  archive.number("mesh_error.folds", folds_);
}

}  // namespace surfheat
