// How a Simulation saves its state between two steps, and goes on from there.

#include <cmath>
#include <numeric>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "mesh/bool_array.hpp"
#include "sim/simulation.hpp"
#include "sim/state_archive.hpp"
#include "sim/state_upgrade.hpp"

namespace surfheat {
namespace {

void serialize_counts(StateArchive& archive, WorkCounts& counts) {
  archive.number("counts.steps", counts.steps);
  archive.number("counts.rejected_steps", counts.rejected_steps);
  archive.number("counts.stages", counts.stages);
  archive.number("counts.solves", counts.solves);
  archive.number("counts.iterations", counts.iterations);
}

void serialize_event(StateArchive& archive, const std::string& name, Event& event) {
  archive.number(name + ".time", event.time);
  archive.number(name + ".vertex", event.vertex);
}

void serialize_summary(StateArchive& archive, PeakSummary& summary, std::size_t thresholds) {
  archive.number("summary.peak", summary.temperature);
  serialize_event(archive, "summary.peak", summary.peak);
  summary.arrivals.resize(thresholds);
  for (std::size_t i = 0; i < thresholds; ++i) {
    Event event = summary.arrivals[i].value_or(Event{});
    serialize_event(archive, "summary.threshold." + std::to_string(i), event);
    summary.arrivals[i] = event.vertex == no_index ? std::nullopt : std::optional(event);
  }
}

/// It changes if the unknowns move, or trade places.
double signature_of(const TriangleMesh& mesh) {
  const Vec3 first = mesh.points.front();
  return parallel_sum(mesh.points.size(), [&](std::size_t i) {
    return norm(mesh.points[i] - first) * static_cast<double>(i % 101);
  });
}

/// The same input may give other unknowns, or another scale, in another version of the program.
/// `size` is what a difference is measured by; rounding alone is allowed.
void require_same(StateArchive& archive, const std::string& name, double value, double size) {
  double saved = value;
  archive.number(name, saved);
  if (std::abs(saved - value) > 1e-12 * size) {
    throw BadInput("it was made on another mesh, or from another initial field");
  }
}

}  // namespace

StateArchive Simulation::archive_of(StateArchive::Direction direction, SavedState& state) {
  const bool is_coupled = equation().traits().is_coupled();
  if (is_coupled && all_rows_.empty()) {
    all_rows_ = all_indices(equation().traits().rows);
  }
  return {direction, state, equation().backend(),
          is_coupled ? std::span<const Index>(all_rows_) : assembly_.order.row_of_vertex.host()};
}

void Simulation::serialize(StateArchive& archive) {
  const StoredScale& scale = equation().scale();
  const double signature = signature_of(mesh());
  require_same(archive, "mesh", signature, signature);
  require_same(archive, "scale.unit", scale.unit, scale.unit);
  require_same(archive, "scale.reference", scale.reference, std::abs(scale.reference) + scale.unit);

  archive.number("time", now_);
  archive.number("last_corner", last_breakpoint_);
  archive.number("frame", frame_);
  measurements_.value().serialize(archive);
  if (controls_) {
    controls_->serialize(archive);
    equation().set_controls(controls_->states());
    totals_.switches = controls_->switches();
  }
  archive.field("field", assembled_.state);
  equation().serialize(archive, assembled_.state);

  serialize_counts(archive, totals_.counts);
  archive.number("summary.energy_balance_error", totals_.energy_balance_error);
  std::size_t conditions = 0;
  for (const AssembledField& field : assembled_.fields) {
    conditions += field.conditions.size();
  }
  totals_.energy.resize(conditions);
  archive.list("summary.energy", totals_.energy);
  if (peaks_) {
    peaks_->serialize(archive);
  }
  for (int i = 0; i < count_of(monitors_); ++i) {
    if (const Problem& own = assembled_.fields[i].problem; own.follows_peaks) {
      StateArchive part = archive.of_field(i);
      std::optional<PeakSummary>& summary = peaks_of(i);
      serialize_summary(part, summary ? *summary : summary.emplace(), own.thresholds.size());
    }
  }
  integrator_->serialize(archive);
}

void Simulation::serialize_accounts(StateArchive& archive) {
  archive.number("initial_heat", initial_heat_);
  archive.number("mesh_error.frame", judged_frame_);
  archive.number("mesh_error.wall.kelvins", wall_error_.kelvins);
  archive.number("mesh_error.wall.unknown", wall_error_.unknown);
  for (int i = 0; Monitor& monitor : monitors_) {
    StateArchive part = archive.of_field(i++);
    part.number("mesh_error.span", monitor.span);
    part.number("mesh_error.lowest", monitor.judged.lowest);
    part.number("mesh_error.highest", monitor.judged.highest);
    if (monitor.estimator) {
      monitor.estimator->serialize(part);
    }
  }
  if (ray_gauge_) {
    ray_gauge_->serialize(archive);
  }
}

void Simulation::offer_state(Observer& observer, bool is_last) {
  if (observer.wants_state(is_last)) {
    SavedState state;
    StateArchive archive = archive_of(StateArchive::Direction::save, state);
    state["version"] = {state_version};
    archive.number("first_method", plan_.method);
    serialize(archive);
    serialize_accounts(archive);
    observer.on_state(std::move(state));
  }
}

void Simulation::restore(SavedState state) {
  const bool is_first_version = !state.contains("version");
  const bool has_moved = is_first_version && upgrade_state(state, assembly_, equation().scale());
  StateArchive archive = archive_of(StateArchive::Direction::restore, state);
  // A later end may have tipped the choice, but the state is that of the method first chosen.
  Method first = plan_.method;
  archive.number("first_method", first);
  if (first != plan_.method) {
    choose_integrator(first);
  }
  serialize(archive);
  if (is_first_version) {
    // Its regions went by their vertices, so it may have started from other heat than this run.
    const std::vector<double>& joules = equation().energy().net;
    initial_heat_ = equation().scale().unit * equation().statistics(assembled_.state).capacity_sum -
                    std::reduce(joules.begin(), joules.end());
  } else {
    serialize_accounts(archive);
  }
  if (has_moved) {
    equation().enter(now_, assembled_.state);
    if (peaks_) {
      peaks_->enter(now_, assembled_.state);
    }
  }
  totals_.method = integrator_->method();
}

}  // namespace surfheat
