#include "sim/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "sim/adaptation/triangle_gauge.hpp"
#include "sim/assembly/conditions.hpp"
#include "sim/setup_memory.hpp"
#include "sim/solid/cell_gauge.hpp"
#include "sim/solid/solid_assembly.hpp"
#include "sim/stepping/method_choice.hpp"

namespace surfheat {

Simulation::Simulation(const Domain& domain, const Problem& problem, const SolverSettings& settings,
                       const Device& device, Notices& notices, PhaseClock& clock,
                       const Interior& interior)
    : domain_(domain),
      notices_(notices),
      clock_(clock),
      time_(problem.time),
      settings_(settings),
      measured_(problem.measured),
      thresholds_(problem.thresholds),
      absolute_zero_(temperature_range(problem).lowest),
      radiates_(std::ranges::count(problem.conditions, ConditionType::radiation, &Condition::type) >
                0) {
  try {
    Sight sight = interior.sight;
    sight.device = sight.device != nullptr ? sight.device : &device;
    assembly_ =
        interior.solid != nullptr
            ? assemble_solid(*interior.solid, problem, settings, device, clock, sight)
            : assemble(domain, problem, settings, device, clock, interior.wall_layers, sight);
    clock.enter("assemble");
    history_.emplace(domain, problem, assembly_, device);
    if (measured_) {
      measured_column_ = history_->find(measured_->column, "measured.column");
    }
    clock.enter("pack");
    prepare(problem, settings);
  } catch (const ValueOutOfRange& fault) {
    throw SettingError(fault.key(), fault.cause());
  }
  clock.enter("assemble");
  const RowOrder& order = assembly_.layers ? assembly_.layers->order() : assembly_.order;
  estimator_.emplace(mesh(), assembly_.error_model,
                     assembly_.solid ? make_cell_gauge(*assembly_.solid, settings.scrutiny)
                                     : make_triangle_gauge(mesh(), assembly_.error_model,
                                                           order.row_of_vertex, settings.scrutiny),
                     settings.scrutiny);
  if (assembly_.radiation.patches > 0 && equation().traits().has_irradiation) {
    ray_gauge_.emplace(equation(), *assembly_.radiant_loads,
                       assembly_.order.to_rows(assembly_.capacity), assembly_.radiation.closeness);
  }
  advise();
}

std::vector<double> Simulation::heat_capacity() const {
  std::vector<double> capacity(assembly_.area.size());
  for (std::size_t first = 0; first < assembly_.capacity.size(); first += capacity.size()) {
    parallel_for(capacity.size(),
                 [&](std::size_t i) { capacity[i] += assembly_.capacity[first + i]; });
  }
  return domain_.share_among_vertices(capacity);
}

BoolArray Simulation::off_by_rays(double share) const {
  const Index vertices = mesh().vertex_count();
  const Index back = (plan_.wall_layers - 1) * vertices;
  return bools_where(vertices, [&](Index vertex) {
    return ray_gauge_ &&
           std::max(ray_gauge_->kelvins_at(row_of_site()[vertex]),
                    ray_gauge_->kelvins_at(row_of_site()[back + vertex])) > share * span_;
  });
}

void Simulation::advise() const {
  for (const std::string& note : assembly_.radiation.notes) {
    notices_.note(note);
  }
  const char* const passes =
      equation().traits().has_exchange ? "only radiation passes" : "no heat passes";
  if (const Parts& parts = assembly_.parts; parts.count > 1 && assembly_.solid) {
    notices_.note(
        fmt::format("the solid is in {} separate parts, and {} between them", parts.count, passes));
  } else if (parts.count > 1) {
    const std::vector<double> areas = part_areas(mesh(), parts);
    notices_.note(
        fmt::format("the surface is in {} separate parts, and {} between them; the largest has "
                    "{:.3g}% of the area. [[contacts]] joins parts across a gap",
                    parts.count, passes, 100 * std::ranges::max(areas) / plan_.area));
  }
  if (settings_.precision == Precision::float32 && settings_.tolerance < 1e-6) {
    notices_.warn("float32 rounding exceeds a solver.tolerance below 1e-6; use float64 to meet it");
  }
}

void Simulation::note_wall_error(const WallError& error) {
  wall_error_ = error.kelvins > wall_error_.kelvins ? error : wall_error_;
}

void Simulation::judge_pulse(double stop) {
  const double until_frame = time_.frame_times[frame_] - stop;
  if (assembly_.thin_wall && assembly_.thin_wall->may_remember(until_frame)) {
    note_wall_error(assembly_.thin_wall->error_after_pulse(
        equation().schedule().at((now_ + stop) / 2), stop - now_, until_frame));
  }
}

std::vector<SiteIrradiation> Simulation::irradiation_at(double time) {
  if (equation().traits().has_irradiation) {
    equation().rate(time, assembly_.field, equation().scratch());
  }
  return equation().physics().irradiation(Fineness::fine);
}

// The frame's watts have just been found, so the irradiation is up to date.
std::vector<double> Simulation::absorbed_flux(const Temperatures& sites,
                                              RadiantLoads::Light light) {
  const std::vector<double> watts =
      assembly_.radiant_loads
          ->absorbed(sites, equation().schedule().at(now_),
                     equation().physics().irradiation(Fineness::fine), light)
          .by_row;
  std::vector<double> flux(assembly_.area.size());
  parallel_for(count_of(flux), [&](Index unknown) {
    for (int layer = 0; layer < plan_.wall_layers; ++layer) {
      flux[unknown] += watts[row_of_site()[layer * count_of(flux) + unknown]];
    }
    flux[unknown] /= assembly_.area[unknown] * domain_.metres() * domain_.metres();
  });
  return flux;
}

Temperatures Simulation::view_sites() {
  return {count_of(row_of_site()), equation().backend().view_on_host(assembly_.field),
          row_of_site().data(), equation().scale(), equation().traits().rows};
}

void Simulation::judge_mesh(bool is_frame, double time) {
  const FieldStatistics field = statistics();
  const double span = steady_state_ ? equation().span_with_ambients(field) : equation().span(field);
  const double moved = std::max(field.max - judged_.highest, judged_.lowest - field.min);
  // Frames are judged ever more sparsely, since that costs as much as writing a small one.
  const bool is_due = is_frame && (frame_ > judged_frame_ + judged_frame_ / 16 ||
                                   frame_ + 1 == time_.frame_times.size());
  if (field.is_finite() &&
      (settings_.scrutiny == Scrutiny::pilot || is_due || moved > 0.1 * span)) {
    clock_.enter("estimate");
    const StoredScale& scale = equation().scale();
    // A spread that is only the solver's noise says nothing of the mesh.
    constexpr double least_span = 1e-6;
    span_ = std::max(scale.unit * span,
                     least_span * (std::abs(scale.reference) + scale.unit * field.magnitude()));
    judged_frame_ = is_frame ? frame_ : judged_frame_;
    judged_ = {field.min, field.max};
    const Temperatures sites = view_sites();
    if (const std::optional<WallLayers>& layers = assembly_.layers) {
      RawVector<double> storage;
      for (const int face : {0, layers->count() - 1}) {
        estimator_->judge(layers->layer_of(sites, face, storage), span_);
      }
      note_wall_error(layers->error_of(sites));
    } else {
      estimator_->judge(sites, span_);
    }
    if (assembly_.thin_wall) {
      note_wall_error(assembly_.thin_wall->error_of(sites, equation().schedule().at(time),
                                                    irradiation_at(time)));
    }
    if (ray_gauge_) {
      ray_gauge_->judge(time, assembly_.field, sites, steady_state_ != nullptr);
    }
    clock_.enter("step");
  }
}

void Simulation::prepare(const Problem& problem, const SolverSettings& settings) {
  equation().rate(0, assembly_.field, equation().scratch(), Linearise::all);
  const FieldStatistics field = statistics();
  const Temperatures temperature = fetch_temperatures(field);
  // Only a conductivity that varies reads the temperatures.
  plan_ =
      make_plan(domain_, problem, assembly_,
                assembly_.materials.varying.empty() ? RawVector<double>() : temperature.listed());
  plan_.kernel = equation().backend().kernel_name();
  plan_.radiation_patches = assembly_.radiation.patches;
  plan_.rays = assembly_.radiation.rays;
  if (problem.time.steady) {
    steady_state_ =
        std::make_unique<SteadyState>(domain_, assembly_, settings.tolerance, totals_.counts);
    return;
  }
  if (problem.follows_peaks) {
    peaks_ =
        std::make_unique<PeakTracker>(equation(), assembly_.field, problem, settings.tolerance);
  }
  choose_integrator(Method::automatic);

  const StoredScale& scale = equation().scale();
  initial_heat_ = scale.unit * field.capacity_sum;
  const double mean = scale.reference + initial_heat_ / equation().traits().total_capacity;
  movable_heat_ = parallel_sum(temperature.rows, [&](Index node) {
    const double stored = temperature.stored_by_row[assembly_.order.row_of_vertex[node]];
    return assembly_.capacity[node] * std::abs(scale.temperature(stored) - mean);
  });
}

void Simulation::choose_integrator(Method first) {
  const StepHooks hooks{totals_.counts, peaks_.get(), [this] { offer_state(*observer_, false); }};
  ChosenMethod chosen = choose_method(equation(), time_, settings_, hooks, first);
  integrator_ = std::move(chosen.integrator);
  plan_.method = totals_.method = integrator_->method();
  plan_.estimated_stages = chosen.estimated_stages;
  SetupMemory* const memory = domain_.memory();
  PatchCache* const kept = memory != nullptr ? &memory->patches : nullptr;
  if (plan_.method == Method::rkc) {
    clock_.enter("patch");
    plan_.kernel = equation().physics().prepare_for_steps(kept);
  } else if (plan_.method == Method::chebyshev ||
             (plan_.method == Method::euler && equation().traits().has_constant_slope())) {
    clock_.enter("patch");
    equation().backend().prepare_for_lists(kept);
    plan_.kernel = equation().backend().kernel_name();
  }
}

void Simulation::copy_field(Field& copy) const {
  if (!copy) {
    copy = equation().backend().make_field();
  }
  equation().backend().combine({{1, assembly_.field}}, copy);
}

void Simulation::run(Observer& observer) {
  observer_ = &observer;
  try {
    if (steady_state_) {
      run_steady(observer);
    } else {
      run_in_time(observer);
    }
  } catch (const StepFailure& failure) {
    throw StepFailure(failure.what() + worst_place());
  } catch (const ValueOutOfRange& fault) {
    throw ValueOutOfRange(fault.key(), fault.cause() + worst_place());
  }
  warn_of_rounding();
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

void Simulation::run_steady(Observer& observer) {
  clock_.enter("step");
  const EnergyFlow power = steady_state_->solve([&] { observer.on_progress(0); });
  if (power.gross > 0) {
    totals_.energy_balance_error =
        std::abs(std::reduce(power.net.begin(), power.net.end())) / power.gross;
  }
  judge_mesh(true, 0);
  observe(&observer);
}

void Simulation::run_in_time(Observer& observer) {
  const std::vector<double> no_times;
  const std::vector<double>& measured_times = measured_ ? measured_->times : no_times;
  const auto compare_now = [&](const std::vector<double>& row) {
    for (; measurement_ < measured_times.size() &&
           Schedule::is_same_time(measured_times[measurement_], now_);
         ++measurement_) {
      misfit_squares_ += std::pow(row[measured_column_] - measured_->values[measurement_], 2);
    }
  };

  for (; frame_ < time_.frame_times.size(); ++frame_) {
    const double frame_time = time_.frame_times[frame_];
    while (measurement_ < measured_times.size() && measured_times[measurement_] < frame_time &&
           !Schedule::is_same_time(measured_times[measurement_], frame_time)) {
      advance_to(measured_times[measurement_], observer);
      compare_now(observe(nullptr));
    }
    advance_to(frame_time, observer);
    compare_now(observe(&observer));
  }
  if (measurement_ > 0) {
    totals_.misfit = std::sqrt(misfit_squares_ / static_cast<double>(measurement_));
  }
}

void Simulation::advance_to(double time, Observer& observer) {
  clock_.enter("step");
  while (now_ < time) {
    const double breakpoint = equation().schedule().next_breakpoint();
    const bool meets_breakpoint = breakpoint < time || Schedule::is_same_time(breakpoint, time);
    const double stop =
        Schedule::is_same_time(breakpoint, time) ? time : std::min(breakpoint, time);
    integrator_->advance(assembly_.field,
                         {now_, stop, last_breakpoint_, std::max(breakpoint, stop), time},
                         [&](double reached) { observer.on_progress(reached); });
    totals_.method = integrator_->method();
    if (equation().traits().has_reaction) {
      estimator_->note_growth((stop - now_) * equation().slopes().growth);
    }
    // Before a fixed value jumps, after which no mesh would be fine enough.
    if (const bool is_frame = stop == time_.frame_times[frame_]; is_frame || peaks_) {
      judge_mesh(is_frame, stop);
    } else if (meets_breakpoint) {
      judge_pulse(stop);
    }
    now_ = stop;
    last_breakpoint_ = meets_breakpoint ? stop : last_breakpoint_;
    equation().enter(now_, assembly_.field);
    if (peaks_ && meets_breakpoint) {
      peaks_->enter(now_, assembly_.field);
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
  const double* stored = equation().backend().view_on_host(assembly_.field);
  const auto distance = [&](Index row) {
    return std::isnan(stored[row]) ? HUGE_VAL : std::abs(stored[row]);
  };
  const std::vector<Index>& rows = assembly_.order.row_of_vertex;
  const auto worst = std::ranges::max_element(rows, {}, distance);
  return fmt::format(
      ". The temperature is then most extreme at {}, where it is {:g}",
      point_text(assembly_.place_of(domain_, static_cast<Index>(worst - rows.begin()))),
      equation().scale().temperature(stored[*worst]));
}

void Simulation::check_balance(const FieldStatistics& field) {
  const EnergyFlow& energy = equation().energy();
  totals_.energy = energy.net;
  const double stored = equation().scale().unit * field.capacity_sum;
  const double gap = stored - initial_heat_ - std::reduce(energy.net.begin(), energy.net.end());
  if (const double moved = movable_heat_ + std::abs(energy.gross); moved > 0) {
    totals_.energy_balance_error = std::max(totals_.energy_balance_error, std::abs(gap) / moved);
  }
}

Temperatures Simulation::fetch_temperatures(const FieldStatistics& field) {
  const StoredScale& scale = equation().scale();
  const Temperatures temperature = view_sites();
  const double coldest = absolute_zero_ - 1e-3 * scale.unit * equation().span();
  const auto is_bad = [&](double value) { return !std::isfinite(value) || value < coldest; };
  if (field.is_finite() && !is_bad(scale.temperature(field.min)) &&
      !is_bad(scale.temperature(field.max))) {
    return temperature;
  }

  const RawVector<double> values = tabulate(temperature.rows, [&](Index node) {
    return scale.temperature(temperature.stored_by_row[assembly_.order.row_of_vertex[node]]);
  });
  if (const auto bad = std::ranges::find_if(values, is_bad); bad != values.end()) {
    const std::string message = fmt::format(
        "the temperature at {} is {}{}",
        point_text(assembly_.place_of(domain_, static_cast<Index>(bad - values.begin()))),
        std::isfinite(*bad) ? "below absolute zero" : "not finite",
        now_ > 0 ? fmt::format(" at t = {:g} s", now_) : "");
    if (radiates_ || !std::isfinite(*bad)) {
      throw std::runtime_error(message);
    }
    notices_.warn(message + "; check the signs of the loads, which are positive inward");
    absolute_zero_ = -HUGE_VAL;  // Once is enough.
  }
  return temperature;
}

std::vector<double> Simulation::observe(Observer* observer) {
  const FieldStatistics field = statistics();
  if (integrator_ && observer != nullptr) {
    check_balance(field);
  }
  clock_.enter("write");
  const Temperatures temperature = fetch_temperatures(field);
  std::vector<double> power = equation().power_now(assembly_.field);
  if (steady_state_ || now_ > last_breakpoint_ || now_ == time_.frame_times.back()) {
    estimator_->note_throughput(
        std::accumulate(power.begin(), power.end(), 0.0,
                        [](double sum, double each) { return sum + std::abs(each) / 2; }));
  }
  for (const PlacedContact& contact : assembly_.contacts) {
    power.push_back(contact.power(temperature));
  }
  RawVector<double> means;
  const Temperatures surface =
      assembly_.layers ? assembly_.layers->mean_of(temperature, means) : temperature;
  std::optional<Peaks> peaks;
  if (peaks_ && (observer != nullptr || assembly_.solid)) {
    peaks.emplace(peaks_->records().view_on_host(), temperature, thresholds_, plan_.wall_layers);
  }
  const History::Totals totals{plan_.solid ? plan_.solid->volume : plan_.area,
                               equation().traits().total_capacity};
  std::vector<double> row = history_->row(now_, surface, temperature, field, totals, power, peaks);
  if (observer != nullptr) {
    totals_.mesh_error = estimator_->error(span_);
    totals_.mesh_error.wall_share = span_ > 0 ? wall_error_.kelvins / span_ : 0;
    totals_.mesh_error.wall_place = mesh().points[wall_error_.unknown];
    totals_.mesh_error.ray_share = ray_gauge_ ? ray_gauge_->share(span_) : 0;
    if (peaks) {
      totals_.peaks = peaks->summary(domain_);
    }
    observer->on_frame(
        Frame(now_, row, surface, temperature, domain_, assembly_, heat_flux_, peaks,
              [&](RadiantLoads::Light light) { return absorbed_flux(temperature, light); }));
  }
  return row;
}

}  // namespace surfheat
