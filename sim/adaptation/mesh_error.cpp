#include "sim/adaptation/mesh_error.hpp"

#include <algorithm>

#include "core/meanwhile.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/repair/point_tree.hpp"
#include "sim/extremes.hpp"
#include "sim/state_archive.hpp"

namespace surfheat {

MeshErrorEstimator::MeshErrorEstimator(const TriangleMesh& mesh, const ErrorModel& model,
                                       std::unique_ptr<ErrorGauge> gauge, Scrutiny scrutiny)
    : mesh_(mesh),
      model_(model),
      gauge_(std::move(gauge)),
      scrutiny_(scrutiny),
      singular_candidates_(indices_where(mesh.vertex_count(),
                                         [&](Index vertex) {
                                           return (model.roles[vertex] &
                                                   (ErrorModel::may_jump | ErrorModel::alone)) != 0;
                                         })),
      radius_(singular_candidates_.empty() ? 0 : singular_radius * norm(bounds_of(mesh).size())) {}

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

void MeshErrorEstimator::set_singular_aside(const Temperatures& temperatures, double span,
                                            RawVector<Bubbles::CellError>& errors) {
  std::vector<PointTree::Entry> points;
  for (const Vec3& point : singular_points(temperatures, span)) {
    points.push_back({point});
  }
  if (!points.empty()) {
    const PointTree singular(std::move(points));
    const auto is_near = [&](const Vec3& point) {
      return singular.any_within(point, radius_, [](Index /*id*/) { return true; });
    };
    for (const Index site : indices_where(count_of(errors), [&](Index i) {
           return std::ranges::all_of(gauge_->corners_of(i), is_near);
         })) {
      singular_.offer(std::min(errors[site].kelvins, span), gauge_->corners_of(site)[0]);
      errors[site] = {};
    }
  }
}

// The error's energy over the watts conducted is the error of the drop that drives them, and over
// that drop it is the error of the watts.
void MeshErrorEstimator::judge(const Temperatures& temperatures, double span) {
  ErrorGauge::Reading reading = gauge_->read(temperatures, span);
  set_singular_aside(temperatures, span, reading.errors);
  const RawVector<Bubbles::CellError>& errors = reading.errors;
  const double conducted = reading.conducted;
  const auto place_of = [&](const Bubbles::CellError& error) {
    return triangle_centroid(gauge_->corners_of(static_cast<Index>(&error - errors.data())));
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
      extremes_over(temperatures.rows, [&](Index row) { return temperatures.stored_by_row[row]; });
  const double range = temperatures.scale.unit * (high - low);
  const double energy =
      parallel_sum(errors.size(), [&](std::size_t i) { return errors[i].energy; });
  if (conducted > 0 && range > 0) {
    // Growth compounds the error in a front's pace, which is its mean one, and not its worst
    // cell's.
    worst_.offer((1 + folds_) * energy / conducted, place_of(greatest));
    watts_ = std::max(watts_, energy / range);
    conducted_ = std::max(conducted_, conducted);
  }
  if (scrutiny_ == Scrutiny::pilot) {
    record_demands(errors, conducted, range);
  }
}

void MeshErrorEstimator::judge_meanwhile(Temperatures temperatures, double span) {
  finish();
  copy_.resize(temperatures.rows);
  parallel_for(temperatures.rows, [&](Index row) { copy_[row] = temperatures.stored_by_row[row]; });
  temperatures.stored_by_row = copy_.data();
  judging_ = meanwhile([this, temperatures, span] { judge(temperatures, span); },
                       temperatures.rows > 5000);
}

void MeshErrorEstimator::finish() const {
  if (judging_.valid()) {
    judging_.get();
  }
}

// In d dimensions, a cell cut into n leaves n^(-2/d) of its energy. So the fewest cells for a given
// sum go as its power d / (d + 2).
void MeshErrorEstimator::record_demands(const RawVector<Bubbles::CellError>& errors,
                                        double conducted, double range) {
  kelvins_at_.resize(errors.size());
  watts_at_.resize(errors.size());
  const bool is_flat = gauge_->dimensions() == 2;
  const auto power = [&](std::size_t i, double exponent) {
    const double energy = std::max(errors[i].energy, 0.0);
    return is_flat ? std::sqrt(energy) : std::pow(energy, exponent);
  };
  const double sum = conducted > 0 && range > 0
                         ? parallel_sum(errors.size(), [&](std::size_t i) { return power(i, 0.6); })
                         : 0;
  parallel_for(errors.size(), [&](std::size_t i) {
    const double energy = sum * power(i, 0.4);
    kelvins_at_[i] = std::max(
        {kelvins_at_[i], errors[i].kelvins, energy > 0 ? (1 + folds_) * energy / conducted : 0});
    watts_at_[i] = std::max(watts_at_[i], energy > 0 ? energy / range : 0);
  });
}

MeshError MeshErrorEstimator::error(double span) const {
  finish();
  if (!(span > 0)) {
    return {is_blind_ ? 1.0 : 0.0, worst_.place};
  }
  const double of_powers = model_.powers_matter && throughput() > 0 && worst_.kelvins > 1e-9 * span
                               ? watts_ / throughput()
                               : 0;
  const double share = std::max({worst_.kelvins / span, of_powers, is_blind_ ? 1.0 : 0.0});
  return {share, worst_.place, singular_.kelvins / span, singular_.place};
}

std::vector<double> MeshErrorEstimator::edges_for(double goal, double span,
                                                  double least_share) const {
  finish();
  return gauge_->sizes_for(
      tabulate(kelvins_at_.size(),
               [&](std::size_t site) {
                 const double of_powers =
                     model_.powers_matter && throughput() > 0 ? watts_at_[site] / throughput() : 0;
                 return std::max(kelvins_at_[site] > 0 ? kelvins_at_[site] / span : 0, of_powers) /
                        goal;
               }),
      least_share);
}

void MeshErrorEstimator::serialize(StateArchive& archive) {
  finish();
  for (const auto& [name, worst] :
       {std::pair{"mesh_error.", &worst_}, {"mesh_error.singular.", &singular_}}) {
    std::vector<double> place{worst->place.x, worst->place.y, worst->place.z};
    archive.number(name + std::string("kelvins"), worst->kelvins);
    archive.list(name + std::string("place"), place);
    worst->place = {place[0], place[1], place[2]};
  }
  archive.number("mesh_error.is_blind", is_blind_);
  archive.number("mesh_error.watts", watts_);
  conducted_ = throughput();
  archive.number("mesh_error.throughput", conducted_);
  archive.number("mesh_error.folds", folds_);
}

}  // namespace surfheat
