#include "sim/history.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/parallel_scan.hpp"
#include "core/words.hpp"
#include "mesh/bool_array.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

struct Summary {
  double min = HUGE_VAL;
  double max = -HUGE_VAL;
  double weight = 0;
  /// Of weight times the distance from a level nearby, so that a high level costs no digits.
  double sum = 0;
};

/// Over `value(i)` with `weight(i)`, for i in [0, count). The extremes leave out those `is_beyond`.
template <class ValueAt, class WeightAt>
Summary summarise(const std::vector<bool>& is_beyond, double level, const ValueAt& value,
                  const WeightAt& weight) {
  return parallel_reduce(
      is_beyond.size(), Summary{},
      [&](std::size_t i) {
        return Summary{is_beyond[i] ? HUGE_VAL : value(i), is_beyond[i] ? -HUGE_VAL : value(i),
                       weight(i), weight(i) * (value(i) - level)};
      },
      [](const Summary& a, const Summary& b) {
        return Summary{std::min(a.min, b.min), std::max(a.max, b.max), a.weight + b.weight,
                       a.sum + b.sum};
      });
}

double value_at(const LocatedProbe& probe, const Temperatures& temperature, Index first) {
  const auto [a, b, c] =
      Triangle{first + probe.vertices[0], first + probe.vertices[1], first + probe.vertices[2]};
  return temperature[a] + probe.weights.y * (temperature[b] - temperature[a]) +
         probe.weights.z * (temperature[c] - temperature[a]);
}

/// The area, or else the length, that each vertex stands for; or else 1.
RawVector<double> weights_in(const Region& region, const TriangleMesh& mesh) {
  RawVector<double> weights = filled(mesh.points.size(), 0.0);
  const RawVector<double> areas = tabulate(region.triangles.size(), [&](std::size_t i) {
    const Index triangle = region.triangles[i];
    return region.part_of(triangle) == nullptr ? triangle_area(mesh.corners(triangle)) : 0;
  });
  for (std::size_t i = 0; i < areas.size(); ++i) {
    for (const Index vertex : mesh.triangles[region.triangles[i]]) {
      weights[vertex] += areas[i];
    }
  }
  for (const RegionPart& part : region.parts) {
    for (int k = 0; k < 3; ++k) {
      weights[mesh.triangles[part.triangle][k]] +=
          3 * part.cover.moments[k] * triangle_area(mesh.corners(part.triangle));
    }
  }
  for (const RegionEdge& edge :
       std::span(region.edges).first(region.has_area() ? 0 : region.edges.size())) {
    const auto [from, to] = edge.vertices;
    weights[from] += edge.shares[0] * norm(mesh.points[from] - mesh.points[to]);
    weights[to] += edge.shares[1] * norm(mesh.points[from] - mesh.points[to]);
  }
  if (!region.has_area() && region.edges.empty()) {
    for (const Index vertex : region.vertices) {
      weights[vertex] = 1;
    }
  }
  return weights;
}

/// The centre of each crossed triangle's and edge's part, and where the outline meets their sides.
std::vector<LocatedProbe> points_on_outline(const Region& region, const TriangleMesh& mesh) {
  std::vector<LocatedProbe> points;
  const auto add_crossings = [&](const RegionPart& part, Index a, Index b) {
    for (const auto& [from, to] : {Edge{a, b}, Edge{b, a}}) {
      if (const auto share = part.crossing(mesh.points[from], mesh.points[to])) {
        points.push_back({{from, to, to}, {1 - *share, *share, 0}});
      }
    }
  };
  for (const RegionPart& part : region.parts) {
    const Triangle& corners = mesh.triangles[part.triangle];
    points.push_back({corners, part.cover.moments / part.cover.mean()});
    for (int k = 0; k < 3; ++k) {
      add_crossings(part, corners[k], corners[(k + 1) % 3]);
    }
  }
  for (const auto& [ends, triangle, shares, condition] : region.edges) {
    if (!condition.empty()) {
      points.push_back(
          {{ends[0], ends[1], ends[1]}, Vec3{shares[0], shares[1]} / (shares[0] + shares[1])});
      add_crossings({triangle, condition}, ends[0], ends[1]);
    }
  }
  return points;
}

}  // namespace

History::History(const Domain& domain, const AssembledField& field, const Device& device)
    : field_(field), layers_(field.assembly.layers) {
  const Problem& problem = field.problem;
  const Assembly& assembly = field.assembly;
  const SolidDomain* const solid = assembly.solid ? &assembly.solid->solid : nullptr;
  for (SiteWeights& weights : locate_probes(problem.probes, domain.mesh(), solid, device)) {
    const Probe& probe = problem.probes[probes_.size()];
    for (auto& [site, weight] : weights.terms) {
      site = layers_ && probe.side == WallSide::back ? layers_->site(layers_->count() - 1, site)
                                                     : site;
    }
    probes_.emplace_back(std::move(weights), probe.side.has_value());
    columns_.push_back("probe:" + probe.name);
  }
  for (const RegionDefinition& definition : problem.regions) {
    const std::string& name = definition.name;
    if (solid != nullptr && is_measured_by_volume(*solid, problem, name)) {
      regions_.emplace_back(VolumeAverage(*assembly.solid, solid->region(name)));
    } else if (const Region* region = domain.find_region(name)) {
      const bool is_fixed = std::ranges::any_of(problem.conditions, [&](const Condition& each) {
        return each.type == ConditionType::fixed && each.region == name;
      });
      regions_.emplace_back(average_over(*region, domain.mesh(), is_fixed || !field.is_mobile));
    } else {
      continue;
    }
    for (const char* measure : {"mean:", "min:", "max:"}) {
      columns_.push_back(measure + name);
    }
  }
  for (const Condition& condition : std::span(problem.conditions).first(field.conditions.size())) {
    columns_.push_back("power:" + condition.name);
  }
  for (const Contact& contact : problem.contacts) {
    columns_.push_back("power:" + contact.name);
  }
  if (solid != nullptr) {
    std::ranges::copy(volumes_.emplace(*assembly.solid, problem).columns(),
                      std::back_inserter(columns_));
  }
  if (problem.material.melts()) {
    columns_.emplace_back("melt_fraction");
  }
  for (std::string& column : columns_) {
    column.insert(0, field.prefix());
  }
}

// A fixed region has its value right up to its outline, which the vertices beyond do not show. So
// may a species that stays put.
History::Average History::average_over(const Region& region, const TriangleMesh& mesh,
                                       bool is_sharp) {
  const RawVector<double> weights = weights_in(region, mesh);
  const bool only_inside = is_sharp && std::ranges::any_of(region.vertices, [&](Index each) {
                             return weights[each] > 0;
                           });
  const bool has_outline =
      !region.parts.empty() || !std::ranges::all_of(region.edges, [](const RegionEdge& edge) {
        return edge.condition.empty();
      });
  const BoolArray is_inside =
      has_outline ? bools_at(weights.size(), region.vertices) : BoolArray(true, weights.size());
  Average average;
  if (!only_inside) {
    average.on_outline = points_on_outline(region, mesh);
  }
  average.vertices = indices_where(mesh.vertex_count(), [&](Index vertex) {
    return weights[vertex] > 0 && (is_inside[vertex] || !only_inside);
  });
  average.weights = tabulate(average.vertices.size(),
                             [&](std::size_t i) { return weights[average.vertices[i]]; });
  for (const Index vertex : average.vertices) {
    average.is_beyond.push_back(!is_inside[vertex]);
  }
  return average;
}

std::size_t find_column(const std::vector<std::string>& columns, const std::string& column,
                        const std::string& key) {
  const auto found = std::ranges::find(columns, column);
  if (found == columns.end()) {
    const std::optional<std::string> nearest = nearest_word(column, columns);
    throw SettingError(key,
                       fmt::format("the history has no column \"{}\"; it has {}{}", column,
                                   fmt::join(columns, ", "),
                                   nearest ? fmt::format(". Did you mean \"{}\"?", *nearest) : ""));
  }
  return static_cast<std::size_t>(found - columns.begin());
}

std::array<double, 3> History::measure(const Average& region, const Temperatures& temperature,
                                       Index first) {
  const double level = temperature.scale.reference;
  Summary found = summarise(
      region.is_beyond, level,
      [&](std::size_t i) { return temperature[first + region.vertices[i]]; },
      [&](std::size_t i) { return region.weights[i]; });
  for (const LocatedProbe& point : region.on_outline) {
    found.min = std::min(found.min, value_at(point, temperature, first));
    found.max = std::max(found.max, value_at(point, temperature, first));
  }
  return {level + found.sum / found.weight, found.min, found.max};
}

double History::melt_fraction(const Temperatures& sites) const {
  const Assembly& assembly = field_.assembly;
  const Vec3 joules = parallel_sum(assembly.enthalpy ? sites.rows : 0, [&](Index row) {
    return assembly.capacity[assembly.order.vertex_of_row[row]] *
           assembly.enthalpy->latent_heat(row) *
           Vec3{assembly.enthalpy->melt_fraction(sites.stored_by_row[row], row), 1};
  });
  return joules.y > 0 ? joules.x / joules.y : 0;
}

void History::append(const FieldView& view, const FieldStatistics& statistics,
                     std::span<const double> power, std::span<const std::uint8_t> wanted,
                     std::vector<double>& row) const {
  const Temperatures& sites = view.sites;
  const Temperatures& surface = view.surface;
  const StoredScale& scale = sites.scale;
  const auto wants_next = [&, first = row.size()](std::size_t count) {
    return wanted.empty() || std::ranges::count(wanted.subspan(row.size() - first, count), 1) > 0;
  };
  row.insert(row.end(),
             {scale.temperature(statistics.min), scale.temperature(statistics.max),
              scale.temperature(statistics.area_sum),
              scale.reference * field_.total_capacity + scale.unit * statistics.capacity_sum});
  for (const auto& [weights, is_on_a_face] : probes_) {
    row.push_back(
        weights.of([&read = is_on_a_face ? sites : surface](Index site) { return read[site]; }));
  }
  for (const auto& each : regions_) {
    if (!wants_next(3)) {
      row.resize(row.size() + 3);
      continue;
    }
    if (const auto* volume = std::get_if<VolumeAverage>(&each)) {
      std::ranges::copy(volume->measure(sites), std::back_inserter(row));
      continue;
    }
    const auto& region = std::get<Average>(each);
    auto [mean, least, greatest] = measure(region, surface);
    for (int layer = 0; layers_ && layer < layers_->count(); ++layer) {
      const std::array<double, 3> own = measure(region, sites, layers_->site(layer, 0));
      least = std::min(least, own[1]);
      greatest = std::max(greatest, own[2]);
    }
    row.insert(row.end(), {mean, least, greatest});
  }
  row.insert(row.end(), power.begin(), power.end());
  for (const PlacedContact& contact : field_.assembly.contacts) {
    row.push_back(wants_next(1) ? contact.power(sites) : 0);
  }
  if (const std::size_t count = volumes_ ? volumes_->columns().size() : 0; count > 0) {
    std::ranges::copy(
        wants_next(count) ? volumes_->row(sites, view.peaks) : std::vector<double>(count),
        std::back_inserter(row));
  }
  if (field_.problem.material.melts()) {
    row.push_back(wants_next(1) ? melt_fraction(sites) : 0);
  }
}

}  // namespace surfheat
