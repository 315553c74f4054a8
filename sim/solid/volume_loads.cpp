#include "sim/solid/volume_loads.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/assembly/conditions.hpp"
#include "sim/solid/cell_values.hpp"
#include "sim/solid/subcells.hpp"

namespace surfheat {
namespace {

/// Packs the values of one load. Each row takes their mean over the volume that it stands for, so
/// the total is right.
class VolumeValues {
 public:
  /// `amounts` go with the region's cells, and `weights` is their spread.
  VolumeValues(const SolidModel& model, const VolumeSpreader& spreader, const CellRegion& region,
               const RawVector<double>& amounts, const RawVector<double>& weights,
               const RawVector<Index>& nodes)
      : solid_(model.solid),
        spreader_(spreader),
        region_(region),
        amounts_(amounts),
        weights_(weights),
        nodes_(nodes) {}

  PackedValue pack(const Value& value, const ValueRange& range, Schedule& schedule) const {
    require_no_normal(value);
    const auto* formula = value.formula();
    if (varies(value) || is_uniform_in_space(value)) {
      const auto locate = [&](Index node) {
        return solid_.cells().centroid(spreader_.cell_of(node));
      };
      return ValueSampler::at_cells(solid_.domain(), nodes_, locate)
          .pack(value, range, schedule, nullptr, [&](const Quadrature& part) {
            return at_nodes(means_in(solid_, region_.cells, part, region_.shape));
          });
    }
    PackedValue packed{.code = {{.operand = Operand::column}}, .range = range, .key = value.key};
    if (formula == nullptr) {
      packed.columns.push_back(at_nodes(values_in(solid_, region_.cells, value, range)));
      return packed;
    }
    RawVector<double> means =
        means_in(solid_, region_.cells, Quadrature(formula->code()), region_.shape);
    parallel_for(means.size(), [&](std::size_t i) { means[i] *= value.scale; });
    if (parallel_any(means.size(), [&](std::size_t i) { return !range.holds(means[i]); })) {
      const auto bad =
          std::ranges::find_if_not(means, [&](double each) { return range.holds(each); });
      throw SettingError(
          value.key,
          fmt::format("expected {} everywhere, but it is {:g} near {}", range.description, *bad,
                      point_text(solid_.cells().centroid(region_.cells[bad - means.begin()]))));
    }
    packed.columns.push_back(at_nodes(means));
    return packed;
  }

 private:
  template <class Values>
  RawVector<double> at_nodes(const Values& by_cell) const {
    const RawVector<double> sums =
        spreader_.spread(region_.cells, [&](std::size_t i) { return amounts_[i] * by_cell[i]; });
    return tabulate(nodes_.size(),
                    [&](std::size_t i) { return sums[nodes_[i]] / weights_[nodes_[i]]; });
  }

  const SolidDomain& solid_;
  const VolumeSpreader& spreader_;
  const CellRegion& region_;
  const RawVector<double>& amounts_;
  const RawVector<double>& weights_;
  const RawVector<Index>& nodes_;
};

/// Each formula's means where it is narrow, and those of the layers where they meet.
RawVector<double> initial_in_cells(const SolidDomain& solid, const Problem& problem,
                                   const CellValues& values) {
  RawVector<double> result =
      tabulate(solid.cells().size(), [&](Index cell) { return values[cell]; });
  for (Index layer = 0; layer < count_of(problem.initial) && !problem.time.steady; ++layer) {
    const Value& value = problem.initial[layer].temperature;
    const auto* formula = value.formula();
    if (formula != nullptr && !is_uniform_in_space(value)) {
      const std::vector<Index> own = indices_where(
          solid.cells().size(), [&](Index cell) { return values.layer_of(cell) == layer; });
      const RawVector<double> means =
          means_in(solid, own, Quadrature(formula->code()), nullptr, true);
      parallel_for(own.size(), [&](std::size_t i) { result[own[i]] = means[i]; });
    }
  }
  const std::vector<Index>& mixed = values.mixed();
  const auto blend = [&](std::size_t i) {
    const Index cell = mixed[i];
    result[cell] = Subcells(solid, cell, samples_across(mixed.size(), 24), [&](const auto& box) {
                     return values.may_cross(box, cell);
                   }).mean([&](const Vec3& point) { return values.at(cell, point); });
  };
  parallel_for(mixed.size(), blend, 16);
  return result;
}

}  // namespace

VolumeSpreader::VolumeSpreader(const SolidModel& model, const SolidNetwork& network)
    : model_(model), network_(network), cell_of_node_(network.nodes) {
  parallel_for(model.solid.cells().size(),
               [&](Index cell) { cell_of_node_[node_of(cell)] = cell; });
  parallel_for(count_of(model.home_cells), [&](Index vertex) {
    const Index home = model.home_cells[vertex];
    if (const Index node = network.node_of_site[vertex]; node != node_of(home)) {
      cell_of_node_[node] = home;
    }
  });
}

void VolumeSpreader::lend(RawVector<double>& by_node) const {
  const std::vector<VolumeLoan>& loans = network_.loans;
  const RawVector<double> lent = tabulate(loans.size(), [&](std::size_t i) {
    return loans[i].share * by_node[node_of(loans[i].cell)];
  });
  for (std::size_t i = 0; i < loans.size(); ++i) {
    by_node[node_of(loans[i].cell)] -= lent[i];
    by_node[loans[i].node] += lent[i];
  }
}

PackedTerm pack_volume_load(const SolidModel& model, const VolumeSpreader& spreader,
                            const Problem& problem, Index condition, const RowOrder& order,
                            Schedule& schedule) {
  const Condition& load = problem.conditions[condition];
  const SolidDomain& solid = model.solid;
  const CellRegion& region =
      solid.region(load.region, fmt::format("conditions.{}.region", condition));
  const double factor = load.is_total ? 1 / region.volume : std::pow(solid.domain().metres(), 3);
  const RawVector<double> amounts = tabulate(region.cells.size(), [&](std::size_t i) {
    const Index cell = region.cells[i];
    return factor * region.shares[i] * solid.cells().volume(cell) *
           (load.type == ConditionType::rate ? model.materials.capacities[cell] : 1);
  });
  const RawVector<double> weights =
      spreader.spread(region.cells, [&](std::size_t i) { return amounts[i]; });

  PackedTerm term{law_of(load.type)};
  term.rows = indices_where(count_of(weights),
                            [&](Index row) { return weights[order.vertex_of_row[row]] > 0; });
  term.weights.resize(term.rows.size());
  const RawVector<Index> nodes = tabulate(term.rows.size(), [&](std::size_t i) {
    term.weights[i] = weights[order.vertex_of_row[term.rows[i]]];
    return order.vertex_of_row[term.rows[i]];
  });
  const VolumeValues values(model, spreader, region, amounts, weights, nodes);
  term.value = values.pack(load.value, range_of(load, problem), schedule);
  if (has_ambient(load)) {
    term.ambient = values.pack(load.ambient, temperature_range(problem), schedule);
  }
  return term;
}

std::vector<double> initial_in_solid(const SolidModel& model, const SolidNetwork& network,
                                     const Problem& problem, double guess) {
  std::vector<double> temperatures(network.nodes, guess);
  if (problem.initial.empty()) {
    return temperatures;
  }
  const SolidDomain& solid = model.solid;
  std::vector<CellValues::Layer> layers;
  for (const auto& [temperature, name] : problem.initial) {
    const std::string key =
        layers.empty() ? "initial" : fmt::format("initial.regions.{}.region", layers.size() - 1);
    layers.push_back({&solid.region(name, key), &temperature});
  }
  const CellValues values(solid, std::move(layers), temperature_range(problem));
  const RawVector<double> in_cells = initial_in_cells(solid, problem, values);
  const auto node_of = [&](Index cell) { return network.node_of_site[solid.site_of(cell)]; };
  parallel_for(count_of(in_cells),
               [&](Index cell) { temperatures[node_of(cell)] = in_cells[cell]; });
  parallel_for(count_of(model.home_cells), [&](Index vertex) {
    const Index home = model.home_cells[vertex];
    if (const Index node = network.node_of_site[vertex]; node != node_of(home)) {
      // A formula goes on to the surface, as long as it is gentle there.
      const Vec3& point = solid.domain().mesh().points[vertex];
      const bool goes_on =
          in_cells[home] == values[home] && values.layer_at(home, point) == values.layer_of(home) &&
          !values.may_cross({solid.cells(), home, {{-1, -1, -1}, {2, 2, 2}}}, home);
      temperatures[node] = goes_on ? values.at(home, point) : in_cells[home];
    }
  });
  return temperatures;
}

}  // namespace surfheat
