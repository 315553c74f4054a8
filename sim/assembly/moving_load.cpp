#include "sim/assembly/moving_load.hpp"

#include <algorithm>

#include "mesh/bool_array.hpp"
#include "sim/assembly/survey.hpp"

namespace surfheat {
namespace {

using Snapshot = MovingLoad::Snapshot;

/// About 5 s of one core, and 150 MB.
constexpr double most_integrals = 4e6;
constexpr double most_means = 2e6;

/// Halves the run's time wherever the middle of a stretch is not the mean of its ends.
class Follower {
 public:
  Follower(const Footprint& footprint, const Quadrature& formula,
           const std::vector<double>& measures, double end_time, double tolerance)
      : footprint_(footprint),
        mesh_(footprint.domain().mesh()),
        formula_(formula),
        measures_(measures),
        end_time_(end_time),
        // A disc's edge is off in proportion to its travel, and a smooth spot to the square.
        allowed_(has_moving_outline(formula.tree()) ? 2 * std::sqrt(tolerance) : 3 * tolerance),
        allowed_total_(std::min(tolerance / 20, 5e-4)) {}

  std::optional<MovingLoad> run() {
    std::vector<Stretch> stretches = first_stretches();
    while (!stretches.empty()) {
      for (const Stretch& stretch : stretches) {
        integrals_ += static_cast<double>(stretch.elements->size());
      }
      if (integrals_ > most_integrals || means_ > most_means) {
        return std::nullopt;
      }
      stretches = halved(std::move(stretches));
    }
    if (found_.snapshots.empty()) {
      return std::nullopt;
    }
    std::ranges::stable_sort(found_.snapshots, {}, &Snapshot::time);
    return std::move(found_);
  }

 private:
  using Elements = std::shared_ptr<const std::vector<Index>>;

  struct Stretch {
    /// Among the snapshots.
    std::size_t first;
    std::size_t last;
    /// Those on which the formula may be other than 0.
    Elements elements;
  };

  double bound_on(Index index, double from, double to) const {
    const Footprint::Element element = footprint_[index];
    Bounds bounds;
    for (const Index vertex : element.corners) {
      bounds.include(mesh_.points[vertex]);
    }
    return element.measure > 0
               ? formula_.within(box_around(bounds, {from, to})).range.magnitude().high
               : 0;
  }

  Elements active_among(const std::vector<Index>& elements, double from, double to) const {
    return std::make_shared<std::vector<Index>>(
        collect<Index>(elements.size(), [&](std::size_t i, std::vector<Index>& active) {
          if (bound_on(elements[i], from, to) > 1e-7 * scale_) {
            active.push_back(elements[i]);
          }
        }));
  }

  /// Between the times at which the whole formula switches, and cut unevenly, so that no period
  /// locks onto them. None if there are too many.
  std::vector<Stretch> first_stretches() {
    const VariableBox box = box_around(bounds_of(mesh_), {0, end_time_});
    const double bound = formula_.within(box).range.magnitude().high;
    scale_ = std::isfinite(bound) ? bound : 0;
    const Elements all = active_among(all_indices(footprint_.size()), 0, end_time_);
    const FormulaScan scan({formula_.code().begin(), formula_.code().end()}, Variable::time,
                           {0, end_time_}, {box});
    if (scan.repeats() * static_cast<double>(all->size()) > 10 * most_integrals) {
      return {};
    }
    std::vector<Stretch> stretches;
    for (double from = 1e-100; from < end_time_;) {
      const double last = scan.last_before_switch(from, end_time_);
      const double next = std::nextafter(last, HUGE_VAL);
      const Elements elements = active_among(*all, from, last);
      stretches.push_back({found_.snapshots.size(), found_.snapshots.size() + 1, elements});
      keep(take(*elements, from));
      keep(take(*elements, last));
      found_.snapshots.back().time = std::min(next, end_time_);
      from = next;
    }
    found_.snapshots.front().time = 0;
    return stretches;
  }

  struct Taken {
    Snapshot snapshot;
    std::vector<Unresolved> unresolved;
  };

  Taken take(const std::vector<Index>& elements, double time) const {
    Snapshot snapshot{time};
    std::vector<std::pair<Index, double>> shares;
    std::vector<Survey::Rough> rough;
    for (const Index index : elements) {
      const Footprint::Element element = footprint_[index];
      const TriangleIntegral integral =
          footprint_.integrate(element, formula_, {.time = time}, scale_, 5000, greatest_gross_);
      for (int k = 0; k < 3; ++k) {
        if (integral.moments[k] != 0) {
          shares.emplace_back(element.targets[k], element.measure * integral.moments[k]);
        }
      }
      snapshot.total += element.measure * integral.mean();
      snapshot.gross += element.measure * std::abs(integral.mean());
      if (integral.contrast > 0) {
        rough.push_back({index, integral});
      }
    }
    std::ranges::sort(shares);
    for (const auto& [vertex, share] : shares) {
      if (snapshot.means.empty() || snapshot.means.back().first != vertex) {
        snapshot.means.emplace_back(vertex, 0);
      }
      snapshot.means.back().second += measures_[vertex] > 0 ? share / measures_[vertex] : 0;
    }
    return {std::move(snapshot), unresolved_among(footprint_, rough)};
  }

  void keep(Taken taken) {
    means_ += static_cast<double>(taken.snapshot.means.size());
    greatest_gross_ = std::max(greatest_gross_, taken.snapshot.gross);
    // A spot that is just leaving the surface is a small thing too, but of no weight.
    if (taken.snapshot.gross > 0.3 * greatest_gross_) {
      std::ranges::copy(taken.unresolved, std::back_inserter(found_.unresolved));
    }
    found_.snapshots.push_back(std::move(taken.snapshot));
  }

  bool is_straight(const Snapshot& first, const Snapshot& middle, const Snapshot& last) const {
    const double share = (middle.time - first.time) / (last.time - first.time);
    std::map<Index, double> misses(middle.means.begin(), middle.means.end());
    for (const auto& [end, weight] : {std::pair{&first, 1 - share}, {&last, share}}) {
      for (const auto& [vertex, mean] : end->means) {
        misses[vertex] -= weight * mean;
      }
    }
    double miss = 0;
    for (const auto& [vertex, each] : misses) {
      miss += std::abs(each) * measures_[vertex];
    }
    return miss <= allowed_ * greatest_gross_ &&
           std::abs(middle.total - std::lerp(first.total, last.total, share)) <=
               allowed_total_ * greatest_gross_;
  }

  /// Whether the formula may be far greater on some element than it is at any of the three times.
  bool may_hide_a_pass(const std::vector<Index>& elements, const std::array<double, 3>& times,
                       bool has_shown) const {
    const double length = times[2] - times[0];
    if (length < end_time_ / (has_shown ? 16 : 1024)) {
      return !has_shown && length > 1e-9 * end_time_ && std::ranges::any_of(elements, [&](Index i) {
        const auto at = [&](double time) { return bound_on(i, time, time); };
        return bound_on(i, times[0], times[2]) >
               10 * std::max({at(times[0]), at(times[1]), at(times[2]), 1e-4 * scale_});
      });
    }
    return !elements.empty();
  }

  std::vector<Stretch> halved(std::vector<Stretch> stretches) {
    const auto times_of = [&](const Stretch& stretch) {
      const double from = found_.snapshots[stretch.first].time;
      const double to = found_.snapshots[stretch.last].time;
      return std::array{from, std::lerp(from, to, 0.485), to};
    };
    std::vector<Taken> middles(stretches.size());
    parallel_for(
        stretches.size(),
        [&](std::size_t i) {
          middles[i] = take(*stretches[i].elements, times_of(stretches[i])[1]);
        },
        1);
    const std::size_t first_middle = found_.snapshots.size();
    for (Taken& middle : middles) {
      keep(std::move(middle));
    }
    std::vector<Stretch> halves(2 * stretches.size());
    const auto judge = [&](std::size_t i) {
      const auto& [first, last, elements] = stretches[i];
      const std::vector<Snapshot>& all = found_.snapshots;
      const std::size_t middle = first_middle + i;
      const auto [from, between, to] = times_of(stretches[i]);
      const bool has_shown =
          std::max({all[first].gross, all[middle].gross, all[last].gross}) > 1e-3 * greatest_gross_;
      if (to - from > 1e-9 * end_time_ &&
          (!is_straight(all[first], all[middle], all[last]) ||
           may_hide_a_pass(*elements, {from, between, to}, has_shown))) {
        halves[2 * i] = {first, middle, active_among(*elements, from, between)};
        halves[2 * i + 1] = {middle, last, active_among(*elements, between, to)};
      }
    };
    parallel_for(stretches.size(), judge, 1);
    std::erase_if(halves, [](const Stretch& half) { return !half.elements; });
    return halves;
  }

  const Footprint& footprint_;
  const TriangleMesh& mesh_;
  const Quadrature& formula_;
  const std::vector<double>& measures_;
  double end_time_;
  /// Of the greatest gross: how far the means may be off a straight line, and their total.
  double allowed_;
  double allowed_total_;
  /// A bound on the formula's size, or 0 if it has none.
  double scale_ = 0;
  double greatest_gross_ = 0;
  double integrals_ = 0;
  double means_ = 0;
  MovingLoad found_;
};

}  // namespace

std::optional<MovingLoad> follow_load(const Footprint& footprint, const Quadrature& formula,
                                      const std::vector<double>& measures, double end_time,
                                      double tolerance) {
  return Follower(footprint, formula, measures, end_time, tolerance).run();
}

bool has_moving_outline(const FormulaTree& formula) {
  for (int node = 0; node < formula.size(); ++node) {
    if (is_jump(formula[node].step.opcode) && (formula[node].variables & position_variables) != 0 &&
        (formula[node].variables & set_of(Variable::time)) != 0) {
      return true;
    }
  }
  return false;
}

}  // namespace surfheat
