// How a Simulation is set up, and steps from frame to frame.

#include "sim/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "sim/assembly/conditions.hpp"
#include "sim/assembly/node_sums.hpp"
#include "sim/setup_memory.hpp"
#include "sim/stepping/method_choice.hpp"

namespace surfheat {
namespace {

/// A value that is out of range at the start is the config's fault.
template <class Action>
auto as_input(const Action& action) {
  try {
    return action();
  } catch (const ValueOutOfRange& fault) {
    throw SettingError(fault.key(), fault.cause());
  }
}

/// Cutting patches takes about as long as they save in this many stages. It goes by the problem
/// alone, so that no digit of a result depends on the threads.
double stages_worth_patches(const EquationTraits& traits) {
  constexpr Index cut_at_once = 50'000;
  return traits.is_on_gpu ? 1200 + 1e8 / traits.rows : (traits.rows < cut_at_once ? 0 : 120);
}

}  // namespace

Simulation::Simulation(const Domain& domain, const Problem& problem, const SolverSettings& settings,
                       const Device& device, Notices& notices, PhaseClock& clock,
                       const Interior& interior)
    : domain_(domain),
      notices_(notices),
      clock_(clock),
      time_(problem.time),
      settings_(settings),
      absolute_zero_(temperature_range(problem).lowest),
      radiates_(std::ranges::count(problem.conditions, ConditionType::radiation, &Condition::type) >
                0),
      assembled_(as_input([&] {
        return assemble_problem(domain, problem, settings, device, notices, clock, interior);
      })) {
  clock.enter("assemble");
  for (const AssembledField& field : assembled_.fields) {
    std::ranges::copy(monitors_.emplace_back(domain, field, device).history.columns(),
                      std::back_inserter(columns_));
  }
  watch_sensors(problem);
  measurements_.emplace(problem.measured, columns_);
  totals_.species_peaks.resize(problem.species.size());
  clock.enter("pack");
  as_input([&] { prepare(problem, settings); });
  clock.enter("assemble");
  make_gauges();
  advise();
}

void Simulation::watch_sensors(const Problem& problem) {
  if (problem.controls.empty()) {
    return;
  }
  is_sensor_.resize(columns_.size());
  for (const Control& control : problem.controls) {
    const std::string key = fmt::format("controls.{}.sensor", sensors_.size());
    if (control.sensor.find("volume_") < control.sensor.find(':')) {
      throw SettingError(key, "a volume changes in steps, cell by cell, and cannot be a sensor");
    }
    is_sensor_[sensors_.emplace_back(find_column(columns_, control.sensor, key))] = 1;
  }
  for (const Control& control : problem.controls) {
    columns_.push_back("control:" + control.name);
  }
  controls_.emplace(problem.controls, settings_.tolerance,
                    [this](double time, const Field& state) { return read_sensors(time, state); });
}

std::vector<double> Simulation::heat_capacity() const {
  if (assembly_.capacity.size() == assembly_.area.size()) {
    return domain_.share_among_vertices(assembly_.capacity);
  }
  const RawVector<double>& by_node = assembly_.capacity.host();
  RawVector<double> capacity = filled(assembly_.area.size(), 0.0);
  for (std::size_t first = 0; first < assembly_.capacity.size(); first += capacity.size()) {
    parallel_for(capacity.size(), [&](std::size_t i) { capacity[i] += by_node[first + i]; });
  }
  return domain_.share_among_vertices(std::move(capacity));
}

void Simulation::advise() const {
  for (const std::string& note : assembly_.radiation.notes) {
    notices_.note(note);
  }
  const char* const passes =
      equation().traits().has_exchange
          ? "only radiation passes"
          : (monitors_.front().field.name.empty() ? "no heat passes" : "nothing passes");
  if (const Parts& parts = assembly_.parts; parts.count > 1 && assembly_.solid) {
    notices_.note(
        fmt::format("the solid is in {} separate parts, and {} between them", parts.count, passes));
  } else if (parts.count > 1) {
    notices_.note(
        fmt::format("the surface is in {} separate parts, and {} between them; the largest has "
                    "{:.3g}% of the area. [[contacts]] joins parts across a gap",
                    parts.count, passes,
                    100 * largest_share(assembly_.area.processor(), assembly_.area, parts)));
  }
  if (settings_.precision == Precision::float32 && settings_.tolerance < 1e-6) {
    notices_.warn("float32 rounding exceeds a solver.tolerance below 1e-6; use float64 to meet it");
  }
}

void Simulation::prepare(const Problem& problem, const SolverSettings& settings) {
  const AssembledField& first = assembled_.fields.front();
  // Only a conductivity that varies reads the temperatures.
  plan_ = make_plan(domain_, first.problem, assembly_,
                    assembly_.materials.varying.empty() ? RawVector<double>()
                                                        : view(state()).front().sites.listed());
  plan_.kernel = equation().backend().kernel_name();
  plan_.radiation_patches = assembly_.radiation.patches;
  plan_.rays = assembly_.radiation.rays;
  if (controls_) {
    enter();
  }
  equation().rate(0, state(), equation().scratch(), Linearise::all);
  const FieldStatistics field = equation().statistics(state());
  for (int i = 0; i < count_of(monitors_); ++i) {
    check_values(i, i == 0 ? field : equation().statistics(state(), i));
  }
  if (problem.time.steady) {
    steady_state_ =
        std::make_unique<SteadyState>(domain_, assembled_, settings.tolerance, totals_.counts);
    return;
  }
  std::vector<const Problem*> problems(assembled_.fields.size());
  std::ranges::transform(assembled_.fields, problems.begin(),
                         [](const AssembledField& each) { return &each.problem; });
  if (std::ranges::any_of(problems, &Problem::follows_peaks)) {
    peaks_ = std::make_unique<PeakTracker>(equation(), state(), problems, settings.tolerance);
  }
  choose_integrator(Method::automatic);

  const StoredScale& scale = equation().scale();
  const std::vector<double>& booked = equation().energy().net;
  const double mean = field.capacity_sum / first.total_capacity;
  initial_heat_ =
      scale.unit * field.capacity_sum -
      std::reduce(booked.begin(), booked.begin() + std::ssize(first.problem.conditions));
  movable_heat_ =
      scale.unit * heat_beside(assembly_.capacity.processor(), assembly_.capacity, assembly_.order,
                               equation().backend().copy_out(state()), mean);
}

void Simulation::choose_integrator(Method first) {
  const StepHooks hooks{totals_.counts, peaks_.get(), [this] { offer_state(*observer_, false); },
                        controls_ ? &*controls_ : nullptr};
  ChosenMethod chosen = choose_method(equation(), time_, settings_, hooks, first);
  integrator_ = std::move(chosen.integrator);
  plan_.method = totals_.method = integrator_->method();
  plan_.estimated_stages = chosen.estimated_stages;
  SetupMemory* const memory = domain_.memory();
  PatchCache* const kept = memory != nullptr ? &memory->patches : nullptr;
  const bool is_listed =
      plan_.method == Method::chebyshev ||
      (plan_.method == Method::euler && equation().traits().has_constant_slope());
  if (plan_.method == Method::rkc) {
    clock_.enter("patch");
    plan_.kernel = equation().physics().prepare_for_steps(kept);
  } else if (is_listed && (settings_.kernel == StepKernel::patches ||
                           plan_.estimated_stages >= stages_worth_patches(equation().traits()))) {
    clock_.enter("patch");
    equation().backend().prepare_for_lists(kept);
    plan_.kernel = equation().backend().kernel_name();
  }
}

Effort Simulation::effort() const {
  const EquationTraits& traits = equation().traits();
  if (steady_state_) {
    return {traits.is_linear ? 500.0 : 2500.0, true};
  }
  if (traits.has_exact_steps() && plan_.method != Method::implicit) {
    return {plan_.estimated_stages, false};
  }
  // A stage with loads costs two, and its forecast knows nothing of how they will move.
  return {2 * std::max(plan_.estimated_stages, traits.has_exact_steps() ? 0 : 2000.0), true};
}

void Simulation::copy_field(Field& copy) const {
  if (!copy) {
    copy = equation().backend().make_field();
  }
  equation().backend().combine({{1, equation().physics().values_of(assembled_.state)}}, copy);
}

void Simulation::run(Observer& observer) {
  observer_ = &observer;
  // Asking for it waits for the last estimate, so no frame does.
  const auto note_mesh_error = [this] {
    clock_.enter("estimate");
    totals_.mesh_error = mesh_error();
  };
  try {
    if (steady_state_) {
      run_steady(observer);
    } else {
      run_in_time(observer);
    }
  } catch (const StepFailure& failure) {
    note_mesh_error();
    throw StepFailure(failure.what() + worst_place());
  } catch (const ValueOutOfRange& fault) {
    note_mesh_error();
    throw ValueOutOfRange(fault.key(), fault.cause() + worst_place());
  } catch (...) {
    note_mesh_error();
    throw;
  }
  note_mesh_error();
  warn_of_rounding();
}

void Simulation::run_steady(Observer& observer) {
  clock_.enter("step");
  const EnergyFlow power = steady_state_->solve([&] { observer.on_progress(0); });
  if (power.gross > 0) {
    totals_.energy_balance_error =
        std::abs(std::reduce(
            power.net.begin(),
            power.net.begin() + std::ssize(monitors_.front().field.problem.conditions))) /
        power.gross;
  }
  judge_mesh(true, 0);
  observe(&observer);
}

void Simulation::run_in_time(Observer& observer) {
  Measurements& measurements = measurements_.value();
  for (; frame_ < time_.frame_times.size(); ++frame_) {
    const double frame_time = time_.frame_times[frame_];
    while (measurements.next_time() < frame_time &&
           !Schedule::is_same_time(measurements.next_time(), frame_time)) {
      advance_to(measurements.next_time(), observer);
      measurements.compare(now_, observe(nullptr));
    }
    advance_to(frame_time, observer);
    measurements.compare(now_, observe(&observer));
  }
  totals_.misfit = measurements.misfit();
  totals_.readings = measurements.readings();
}

void Simulation::enter() {
  const auto take_states = [this] {
    equation().set_controls(controls_ ? controls_->states() : 0);
    equation().enter(now_, state());
  };
  take_states();
  if (controls_) {
    controls_->settle(now_, state(), take_states);
  }
}

void Simulation::advance_to(double time, Observer& observer) {
  clock_.enter("step");
  while (now_ < time) {
    const double breakpoint = equation().schedule().next_breakpoint();
    bool meets_breakpoint = breakpoint < time || Schedule::is_same_time(breakpoint, time);
    double stop = Schedule::is_same_time(breakpoint, time) ? time : std::min(breakpoint, time);
    integrator_->advance(state(), {now_, stop, last_breakpoint_, std::max(breakpoint, stop), time},
                         [&](double reached) { observer.on_progress(reached); });
    if (controls_ && controls_->is_due()) {
      stop = Schedule::is_same_time(controls_->time(), stop) ? stop : controls_->time();
      meets_breakpoint = true;
    }
    totals_.method = integrator_->method();
    judge_stretch(stop, meets_breakpoint);
    now_ = stop;
    last_breakpoint_ = meets_breakpoint ? stop : last_breakpoint_;
    enter();
    if (peaks_ && (meets_breakpoint || controls_)) {
      peaks_->enter(now_, state());
    }
    if (const bool is_last = now_ == time_.frame_times.back(); is_last || integrator_->settle()) {
      offer_state(observer, is_last);
    }
    if (now_ < time) {
      observer.on_progress(now_);
    }
  }
}

std::string Simulation::worst_place() {
  std::string text;
  for (const FieldView& own : view(state())) {
    const double* stored = own.sites.stored_by_row;
    const auto distance = [&](Index row) {
      return std::isnan(stored[row]) ? HUGE_VAL : std::abs(stored[row]);
    };
    const RawVector<Index>& rows = assembly_.order.row_of_vertex.host();
    const auto worst = std::ranges::max_element(rows, {}, distance);
    text += fmt::format(
        ". {} is then most extreme at {}, where it is {:g}",
        own.field->name.empty() ? "The temperature" : "The species " + own.field->name,
        point_text(assembly_.place_of(domain_, static_cast<Index>(worst - rows.begin()))),
        equation().scale().temperature(stored[*worst]));
  }
  return text;
}

}  // namespace surfheat
