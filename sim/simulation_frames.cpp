// How a Simulation reads its state, for the history, the sensors and the frames.

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "core/parallel.hpp"
#include "core/words.hpp"
#include "sim/simulation.hpp"

namespace surfheat {
namespace {

/// The watts through the field's conditions, from those of all the equation's.
std::vector<double> own_part(const AssembledField& field, const std::vector<double>& all) {
  std::vector<double> own(field.conditions.size());
  for (std::size_t i = 0; i < own.size() && !all.empty(); ++i) {
    own[i] = all[field.first_term + i] / field.weight;
  }
  return own;
}

}  // namespace

std::vector<SiteIrradiation> Simulation::irradiation_at(double time) {
  if (equation().traits().has_irradiation) {
    equation().rate(time, state(), equation().scratch());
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

std::vector<FieldView> Simulation::view(const Field& state) {
  const EquationTraits& traits = equation().traits();
  const double* stored = equation().backend().view_on_host(state);
  if (traits.has_enthalpy) {
    // In double, since a melted share goes by the last digits of a temperature.
    const EnthalpyView& enthalpy = assembly_.enthalpy->view();
    host_values_.resize(traits.rows);
    parallel_for(traits.rows, [&](Index row) {
      host_values_[row] =
          row < enthalpy.rows ? enthalpy.temperature(stored[row], row) : stored[row];
    });
    stored = host_values_.data();
  }
  std::vector<FieldView> views(assembled_.fields.size());
  for (int i = 0; i < count_of(views); ++i) {
    FieldView& own = views[i];
    own.field = &assembled_.fields[i];
    const Assembly& assembly = own.field->assembly;
    const auto [first, count] = equation().rows_of(i);
    own.sites = {count_of(assembly.row_of_site()),
                 stored + first,
                 assembly.row_of_site().data(),
                 equation().scale(),
                 count,
                 traits.rows / views.size()};
    own.surface = assembly.layers ? assembly.layers->mean_of(own.sites, own.means) : own.sites;
  }
  return views;
}

void Simulation::check_values(int field, const FieldStatistics& statistics) {
  const StoredScale& scale = equation().scale();
  const std::string& name = assembled_.fields[field].name;
  const double coldest =
      name.empty() ? absolute_zero_ - 1e-3 * scale.unit * equation().span() : -HUGE_VAL;
  const auto is_bad = [&](double value) { return !std::isfinite(value) || value < coldest; };
  if (statistics.is_finite() && !is_bad(scale.temperature(statistics.min)) &&
      !is_bad(scale.temperature(statistics.max))) {
    return;
  }

  const Temperatures sites = view(state())[field].sites;
  const RawVector<double> values = tabulate(sites.rows, [&](Index node) {
    return scale.temperature(sites.stored_by_row[assembly_.order.row_of_vertex[node]]);
  });
  if (const auto bad = std::ranges::find_if(values, is_bad); bad != values.end()) {
    const std::string message = fmt::format(
        "the {} at {} is {}{}", name.empty() ? "temperature" : "species " + name,
        point_text(assembly_.place_of(domain_, static_cast<Index>(bad - values.begin()))),
        std::isfinite(*bad) ? "below absolute zero" : "not finite",
        now_ > 0 ? fmt::format(" at t = {:g} s", now_) : "");
    if (radiates_ || !std::isfinite(*bad)) {
      throw std::runtime_error(message);
    }
    notices_.warn(message + "; check the signs of the loads, which are positive inward");
    absolute_zero_ = -HUGE_VAL;  // Once is enough.
  }
}

FieldStatistics Simulation::overall(const FieldView& view, FieldStatistics statistics) const {
  statistics.area_sum /= plan_.solid ? plan_.solid->volume : plan_.area;
  statistics.capacity_sum /= view.field->weight;
  // A steady state is solved for T itself.
  if (const Assembly& own = view.field->assembly; own.enthalpy && time_.steady) {
    statistics.capacity_sum = parallel_sum(view.sites.rows, [&](Index row) {
      return own.capacity[own.order.vertex_of_row[row]] *
             own.enthalpy->view().state(view.sites.stored_by_row[row], row);
    });
  }
  return statistics;
}

std::vector<double> Simulation::read_sensors(double time, const Field& state) {
  const bool reads_power = std::ranges::any_of(sensors_, [&](std::size_t column) {
    return columns_[column].find("power:") < columns_[column].find(':');
  });
  const std::vector<double> power =
      reads_power ? equation().rate(time, state, equation().scratch()).net : std::vector<double>();
  std::vector<double> row{time};
  for (int i = 0; const FieldView& own : view(state)) {
    const History& history = monitors_[i].history;
    const auto wanted = std::span(is_sensor_).subspan(row.size(), history.columns().size());
    const bool reads_overall = std::ranges::count(wanted.first(History::overall_columns), 1) > 0;
    history.append(
        own, reads_overall ? overall(own, equation().statistics(state, i)) : FieldStatistics{},
        own_part(*own.field, power), wanted, row);
    ++i;
  }
  std::vector<double> readings(sensors_.size());
  std::ranges::transform(sensors_, readings.begin(),
                         [&](std::size_t column) { return row[column]; });
  return readings;
}

std::optional<PeakSummary>& Simulation::peaks_of(int field) {
  const int species = field - (count_of(monitors_) - count_of(totals_.species_peaks));
  return species < 0 ? totals_.peaks : totals_.species_peaks[species];
}

void Simulation::update_totals(std::span<const FieldView> views) {
  totals_.energy.clear();
  for (int i = 0; const FieldView& own : views) {
    const std::vector<double> joules = own_part(*own.field, equation().energy().net);
    for (std::size_t k = 0; k < joules.size() && integrator_; ++k) {
      const std::size_t condition = own.field->conditions[k];
      totals_.energy.resize(std::max(totals_.energy.size(), condition + 1));
      totals_.energy[condition] = joules[k];
    }
    if (own.peaks) {
      peaks_of(i) = own.peaks->summary(domain_);
    }
    ++i;
  }
  if (controls_) {
    totals_.switches = controls_->switches();
  }
}

std::vector<double> Simulation::observe(Observer* observer) {
  std::vector<FieldStatistics> statistics(monitors_.size());
  for (int i = 0; i < count_of(monitors_); ++i) {
    statistics[i] = equation().statistics(state(), i);
  }
  if (integrator_ && observer != nullptr) {
    check_balance(statistics.front());
  }
  clock_.enter("write");
  for (int i = 0; i < count_of(statistics); ++i) {
    check_values(i, statistics[i]);
  }
  std::vector<FieldView> views = view(state());
  const std::vector<double> power = equation().power_now(state());
  std::vector<double> row{now_};
  for (int i = 0; i < count_of(views); ++i) {
    FieldView& own = views[i];
    const AssembledField& field = *own.field;
    if (monitors_[i].estimator &&
        (steady_state_ || now_ > last_breakpoint_ || now_ == time_.frame_times.back())) {
      double watts = 0;
      for (std::size_t k = 0; k < field.problem.conditions.size(); ++k) {
        watts += std::abs(power[field.first_term + k]) / field.weight / 2;
      }
      monitors_[i].estimator->note_throughput(watts);
    }
    if (peaks_ && peaks_->records(i) != nullptr && (observer != nullptr || assembly_.solid)) {
      own.peaks.emplace(peaks_->records(i)->view_on_host(), own.sites, field.problem.thresholds,
                        plan_.wall_layers,
                        field.assembly.enthalpy ? field.assembly.enthalpy->view() : EnthalpyView{});
    }
    monitors_[i].history.append(own, overall(own, statistics[i]), own_part(field, power), {}, row);
  }
  for (std::size_t i = 0; i < sensors_.size(); ++i) {
    row.push_back(controls_.value().states() >> i & 1U);
  }
  if (observer != nullptr) {
    update_totals(views);
    observer->on_frame(Frame(now_, row, views, domain_, heat_flux_, [&](RadiantLoads::Light light) {
      return absorbed_flux(views.front().sites, light);
    }));
  }
  return row;
}

}  // namespace surfheat
