#include "sim/radiation/placed_radiation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "core/errors.hpp"
#include "sim/assembly/network.hpp"
#include "sim/assembly/values.hpp"
#include "sim/radiation/sunlight.hpp"

namespace surfheat {
namespace {

/// What these absorb changes no temperature, and what they emit is even.
BoolArray evenly_fixed_triangles(const Domain& domain, const Problem& problem) {
  BoolArray is_held(domain.mesh().triangles.size());
  for (const Condition& condition : problem.conditions) {
    if (condition.type == ConditionType::fixed && !condition.side &&
        is_uniform_in_space(condition.value)) {
      is_held |= domain.find_region(condition.region)->whole_triangles(domain.mesh());
    }
  }
  return is_held;
}

/// Returns the new sites of each old one's front and back.
std::vector<std::array<Index, 2>> split_areas(const std::vector<RawVector<double>>& front_shares,
                                              PackedBand& band) {
  const RawVector<double> areas = std::exchange(band.site_areas, {});
  std::vector<std::array<Index, 2>> sites;
  const auto add = [&](double share) {
    if (share > 0) {
      band.site_areas.push_back(share * areas[sites.size()]);
    }
    return count_of(band.site_areas) - 1;
  };
  for (const Index term : band.terms) {
    for (const double front : front_shares[term]) {
      sites.push_back({add(front), add(1 - front)});
    }
  }
  return sites;
}

/// One sun would take the other's faces for white.
void require_same_faces(const Problem& problem, const BandPorts& first, const BandPorts& second,
                        Index triangles, const std::array<Index, 2>& conditions) {
  if (parallel_any(2 * triangles, [&](Index face) {
        return first.acts_on(face / 2, face % 2 == 1) != second.acts_on(face / 2, face % 2 == 1);
      })) {
    throw SettingError(
        fmt::format("conditions.{}", conditions[1]),
        fmt::format(
            R"("{}" and "{}" differ in flux or direction, so they are two suns, and faces here see each other. )"
            "Give each sun an absorptivity on the same faces, or give both the same flux and "
            "direction",
            problem.conditions[conditions[0]].name, problem.conditions[conditions[1]].name));
  }
}

}  // namespace

PlacedRadiation place_radiation(const Domain& domain, const Problem& problem, const Sight& sight,
                                double mesh_tolerance, const Mirrored<Index>& row_of_vertex,
                                const std::function<Footprint(Index)>& footprint_of,
                                Network& network, std::vector<Unresolved>& unresolved,
                                PhaseClock& clock) {
  PlacedRadiation placed{std::vector<RawVector<double>>(problem.conditions.size())};
  std::vector<std::vector<Index>> bands = find_bands(domain, problem);
  std::erase_if(bands, [&](const std::vector<Index>& band) {
    return is_in_the_open(domain, problem, band, placed.notes);
  });
  if (bands.empty()) {
    return placed;
  }
  clock.enter("rays");
  std::optional<Scene> own;
  const SceneCover cover(domain,
                         sight.scene != nullptr ? *sight.scene : own.emplace(domain, problem));
  std::vector<BandPorts> ports;
  ports.reserve(bands.size());
  for (const std::vector<Index>& band : bands) {
    ports.emplace_back(cover, problem, band, choose_sides(cover, problem, band, placed.notes),
                       row_of_vertex, footprint_of, network.physics.conditions);
  }
  // All bands share one set of patches.
  PatchRequest request{ports.front().roots(), problem.is_solid, sight.effort.tolerance,
                       sight.effort.focus};
  for (const BandPorts& other : std::span(ports).subspan(1)) {
    const std::vector<bool>& more = other.roots();
    std::transform(more.begin(), more.end(), request.radiates.begin(), request.radiates.begin(),
                   std::logical_or());
  }
  const std::shared_ptr<const ViewedPatches> fine = cover.scene.patches(request, *sight.device);
  const bool has_links = !fine->views_from(request.radiates)->links.empty();
  request.tolerance *= 2;
  const std::shared_ptr<const ViewedPatches> rough =
      has_links ? cover.scene.patches(request, *sight.device) : nullptr;
  placed.patches = has_links ? fine->views->size() : 0;
  placed.rays = fine->rays + (rough ? rough->rays : 0);
  placed.closeness = fine->patches.closeness;

  PackedRadiation radiation;
  std::optional<std::size_t> first_sun;
  const BoolArray is_held = evenly_fixed_triangles(domain, problem);
  for (std::size_t i = 0; i < bands.size(); ++i) {
    const bool is_sunlight = problem.conditions[bands[i].front()].sun.has_value();
    PackedBand band{bands[i], ports[i].site_areas(), ports[i].expose(*fine, is_sunlight)};
    for (const Index condition : bands[i]) {
      placed.front_shares[condition] = ports[i].front_shares(condition);
      band.has_varying_absorptance =
          band.has_varying_absorptance || varies(problem.conditions[condition].value);
    }
    if (band.fine.exposures.empty() && !is_sunlight) {
      continue;
    }
    if (rough) {
      band.rough = ports[i].expose(*rough, is_sunlight);
    }
    if (is_sunlight) {
      first_sun = first_sun.value_or(i);
      require_same_faces(problem, ports[*first_sun], ports[i],
                         has_links ? domain.mesh().triangle_count() : 0,
                         {bands[*first_sun].front(), bands[i].front()});
      band.sun =
          pack_sun(cover, problem, bands[i].front(), band.fine, mesh_tolerance, network.schedule);
    }

    // Where small patches were called for, the mesh must blur no more than they do.
    std::ranges::copy_if(ports[i].unresolved(*fine, sight.effort.focus.empty() ? 2 : 1),
                         std::back_inserter(unresolved),
                         [&](const Unresolved& each) { return !is_held[each.triangle]; });
    radiation.bands.push_back(std::move(band));
  }
  clock.enter("pack");
  if (!radiation.bands.empty()) {
    network.physics.radiation = std::make_shared<PackedRadiation>(std::move(radiation));
  }
  return placed;
}

void split_sites_by_side(const std::vector<RawVector<double>>& front_shares,
                         PackedRadiation& radiation) {
  for (PackedBand& band : radiation.bands) {
    const std::vector<std::array<Index, 2>> sites = split_areas(front_shares, band);
    for (PackedExchange* const exchange : {&band.fine, &band.rough}) {
      for (Exposure& exposure : exchange->exposures) {
        exposure.site =
            exposure.site == no_index ? no_index : sites[exposure.site][exposure.is_back ? 1 : 0];
      }
    }
  }
}

}  // namespace surfheat
