// How a Simulation judges its mesh, its wall, its rays and its accounts.

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "sim/adaptation/triangle_gauge.hpp"
#include "sim/simulation.hpp"
#include "sim/solid/cell_gauge.hpp"

namespace surfheat {

void Simulation::make_gauges() {
  const Scrutiny scrutiny = settings_.scrutiny;
  for (Monitor& monitor : monitors_) {
    const Assembly& own = monitor.field.assembly;
    const RowOrder& order = own.layers ? own.layers->order() : own.order;
    if (monitor.field.is_mobile) {
      monitor.estimator.emplace(
          mesh(), own.error_model,
          own.solid ? make_cell_gauge(*own.solid, monitor.field.problem, scrutiny)
                    : make_triangle_gauge(mesh(), own.error_model, order.row_of_vertex, scrutiny),
          scrutiny);
    }
  }
  if (assembly_.radiation.patches > 0 && equation().traits().has_irradiation) {
    ray_gauge_.emplace(equation(), *assembly_.radiant_loads,
                       assembly_.order.to_rows(assembly_.capacity), assembly_.radiation.closeness);
  }
}

void Simulation::leave_mesh_unjudged() {
  for (Monitor& monitor : monitors_) {
    monitor.estimator.reset();
  }
  ray_gauge_.reset();
}

std::vector<Unresolved> Simulation::unresolved() const {
  std::vector<Unresolved> all;
  for (const AssembledField& field : assembled_.fields) {
    std::ranges::copy(field.assembly.unresolved, std::back_inserter(all));
  }
  return all;
}

std::vector<double> Simulation::edges_for(double goal, double least_share) const {
  std::vector<double> edges;
  for (const Monitor& monitor : monitors_) {
    if (monitor.estimator) {
      const std::vector<double> own = monitor.estimator->edges_for(goal, monitor.span, least_share);
      edges.resize(std::max(edges.size(), own.size()), HUGE_VAL);
      parallel_for(own.size(), [&](std::size_t i) { edges[i] = std::min(edges[i], own[i]); });
    }
  }
  return edges;
}

BoolArray Simulation::off_by_rays(double share) const {
  const Index vertices = mesh().vertex_count();
  const Index back = (plan_.wall_layers - 1) * vertices;
  return bools_where(vertices, [&](Index vertex) {
    return ray_gauge_ && std::max(ray_gauge_->kelvins_at(row_of_site()[vertex]),
                                  ray_gauge_->kelvins_at(row_of_site()[back + vertex])) >
                             share * monitors_.front().span;
  });
}

void Simulation::note_wall_error(const WallError& error) {
  wall_error_ = error.kelvins > wall_error_.kelvins ? error : wall_error_;
}

void Simulation::judge_stretch(double stop, bool meets_breakpoint) {
  // A front's place, and a pattern's, stray further with every e-fold. Of coupled fields, only
  // their pace and shape are judged.
  const double most_folds = equation().traits().is_coupled() ? 4 : HUGE_VAL;
  for (Monitor& monitor : monitors_) {
    if (monitor.estimator && equation().traits().has_reaction) {
      monitor.estimator->note_growth((stop - now_) * equation().slopes().growth, most_folds);
    }
  }
  // Before a fixed value jumps, after which no mesh would be fine enough.
  if (const bool is_frame = stop == time_.frame_times[frame_];
      is_frame || peaks_ || (controls_ && controls_->is_due())) {
    judge_mesh(is_frame, stop);
  } else if (meets_breakpoint) {
    judge_pulse(stop);
  }
}

void Simulation::judge_pulse(double stop) {
  const double until_frame = time_.frame_times[frame_] - stop;
  if (assembly_.thin_wall && assembly_.thin_wall->may_remember(until_frame)) {
    note_wall_error(assembly_.thin_wall->error_after_pulse(
        equation().schedule().at((now_ + stop) / 2), stop - now_, until_frame));
  }
}

void Simulation::judge_mesh(bool is_frame, double time) {
  // Frames are judged ever more sparsely, since that costs as much as writing a small one. A field
  // that only settles changes ever more slowly, and needs far fewer.
  const EquationTraits& traits = equation().traits();
  const bool settles = traits.is_linear && !traits.depends_on_time && !traits.has_controls;
  bool is_due = settings_.scrutiny == Scrutiny::pilot ||
                (is_frame && (frame_ > judged_frame_ + judged_frame_ / (settles ? 2 : 16) ||
                              frame_ + 1 == time_.frame_times.size()));
  std::vector<std::pair<FieldStatistics, double>> found;
  for (int i = 0; const Monitor& monitor : monitors_) {
    const FieldStatistics field = equation().statistics(state(), i);
    const double span = !steady_state_ ? equation().span(field, i)
                        : i == 0       ? equation().span_with_ambients(field)
                                       : field.max - field.min;
    if (!field.is_finite()) {
      return;
    }
    is_due = is_due || std::max(field.max - monitor.judged.highest,
                                monitor.judged.lowest - field.min) > 0.1 * span;
    found.emplace_back(field, span);
    ++i;
  }
  if (!is_due) {
    return;
  }
  clock_.enter("estimate");
  judged_frame_ = is_frame ? frame_ : judged_frame_;
  const StoredScale& scale = equation().scale();
  for (std::size_t i = 0; const FieldView& own : view(state())) {
    Monitor& monitor = monitors_[i];
    const auto& [field, span] = found[i++];
    // A spread that is only the solver's noise says nothing of the mesh.
    constexpr double least_span = 1e-6;
    monitor.span = std::max(scale.unit * span, least_span * (std::abs(scale.reference) +
                                                             scale.unit * field.magnitude()));
    monitor.judged = {field.min, field.max};
    if (monitor.estimator) {
      judge_field(monitor, own.sites, time);
    }
  }
  clock_.enter("step");
}

void Simulation::judge_field(Monitor& monitor, const Temperatures& sites, double time) {
  const Assembly& own = monitor.field.assembly;
  MeshErrorEstimator& estimator = monitor.estimator.value();
  if (const std::optional<WallLayers>& layers = own.layers) {
    RawVector<double> storage;
    for (const int face : {0, layers->count() - 1}) {
      estimator.judge(layers->layer_of(sites, face, storage), monitor.span);
    }
    note_wall_error(layers->error_of(sites));
  } else if (own.solid) {
    estimator.judge(sites, monitor.span);
  } else {
    estimator.judge_meanwhile(sites, monitor.span);
  }
  if (own.thin_wall) {
    note_wall_error(
        own.thin_wall->error_of(sites, equation().schedule().at(time), irradiation_at(time)));
  }
  if (ray_gauge_) {
    ray_gauge_->judge(time, state(), sites, steady_state_ != nullptr);
  }
}

MeshError Simulation::mesh_error() const {
  MeshError all;
  for (bool is_first = true; const Monitor& monitor : monitors_) {
    const MeshError own = monitor.estimator ? monitor.estimator->error(monitor.span) : MeshError{};
    if (is_first || own.share > all.share) {
      std::tie(all.share, all.place) = std::tie(own.share, own.place);
    }
    if (std::exchange(is_first, false) || own.singular_share > all.singular_share) {
      std::tie(all.singular_share, all.singular_place) =
          std::tie(own.singular_share, own.singular_place);
    }
  }
  const double span = monitors_.front().span;
  all.wall_share = span > 0 ? wall_error_.kelvins / span : 0;
  all.wall_place = mesh().points[wall_error_.unknown];
  all.ray_share = ray_gauge_ ? ray_gauge_->share(span) : 0;
  return all;
}

void Simulation::check_balance(const FieldStatistics& first_field) {
  const EnergyFlow& energy = equation().energy();
  const auto own = std::span(energy.net).first(equation().first_field_terms());
  const double stored = equation().scale().unit * first_field.capacity_sum;
  const double gap = stored - initial_heat_ - std::reduce(own.begin(), own.end());
  // Coupled fields are stored with their level, whose rounding is no flow.
  const double level = equation().traits().is_coupled() ? 1e-6 * std::abs(stored) : 0;
  if (const double moved = movable_heat_ + std::abs(energy.gross) + level; moved > 0) {
    totals_.energy_balance_error = std::max(totals_.energy_balance_error, std::abs(gap) / moved);
  }
}

void Simulation::warn_of_rounding() const {
  // Each step rounds the field, and a slow drift rounds the same way every time.
  const double roundings = static_cast<double>(totals_.counts.steps) / 2;
  if (const double drift = roundings * equation().traits().rounding;
      drift > settings_.tolerance && roundings > 10) {
    notices_.warn(
        fmt::format("rounding in {} steps may add up to {:.1g} of the span, more than "
                    "solver.tolerance; float64 or fewer steps avoid that",
                    totals_.counts.steps, drift));
  }
  if (totals_.energy_balance_error > std::max(settings_.tolerance, 1e-8)) {
    notices_.warn(fmt::format(
        "the energy balance is off by {:.2g} of the energy moved, so do not trust the watts and "
        "joules. Use float64, and `fixed` in place of a huge h",
        totals_.energy_balance_error));
  }
}

}  // namespace surfheat
