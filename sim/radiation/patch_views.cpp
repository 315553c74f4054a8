#include "sim/radiation/patch_views.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/buckets.hpp"

#include "core/errors.hpp"
#include "core/limits.hpp"
#include "core/memory.hpp"
#include "core/parallel_sets.hpp"
#include "sim/radiation/patch_neighbours.hpp"

namespace surfheat {
namespace {

struct HitCount {
  Index patch;
  Index count;
};

/// Where one patch's rays have ended.
struct RayTally {
  Index rays = 0;
  Index escapes = 0;
  Index hits = 0;
  std::vector<HitCount> counts;
};

/// Adds up the counts of equal patches, in the order in which they first come.
class HitCounter {
 public:
  explicit HitCounter(Index patches) { places().resize(patches, no_index); }

  void add(Index patch, Index count) {
    Index& place = places_[patch];
    if (place == no_index) {
      place = count_of(counts_);
      counts_.push_back({patch, 0});
    }
    counts_[place].count += count;
  }

  std::vector<HitCount> take() {
    for (const HitCount& each : counts_) {
      places_[each.patch] = no_index;
    }
    return std::exchange(counts_, {});
  }

 private:
  static std::vector<Index>& places() {
    thread_local std::vector<Index> by_patch;
    return by_patch;
  }

  std::vector<Index>& places_ = places();
  std::vector<HitCount> counts_;
};

/// Half go by importance, and half evenly.
std::vector<double> share_out_rays(const std::vector<RadiationPatch>& patches, double effort) {
  constexpr double usual_rays = 1 << 24;
  constexpr double fewest = 256;
  double importance = 0;
  double reached = 0;
  for (const RadiationPatch& patch : patches) {
    importance += patch.importance;
    reached += patch.importance > 0 ? 1 : 0;
  }
  const double total = std::max(usual_rays * effort, 2048 * reached) * effort;
  std::vector<double> rays;
  rays.reserve(patches.size());
  for (const RadiationPatch& patch : patches) {
    rays.push_back(patch.importance > 0
                       ? std::clamp(total / 2 * (patch.importance / importance + 1 / reached),
                                    fewest, usual_rays)
                       : fewest);
  }
  return rays;
}

void require_room_for_links(double links, Index patches) {
  // While both directions are merged. Some will be found from both ends.
  constexpr double bytes_a_link = 12;
  const std::string work = fmt::format("radiation between {} patches", patches);
  constexpr const char* advice =
      "smooth the surface, raise solver.mesh_tolerance, or set exchange = false";
  if (links > limits::radiation_links) {
    throw BadInput(
        fmt::format("{} needs over {} links; {}", work, limits::radiation_links, advice));
  }
  require_memory(bytes_a_link * links, work, advice);
}

std::vector<RayTally> cast_from_patches(const TracedSheets& traced, const RadiationPatches& patches,
                                        double effort, const Device& device) {
  // Enough to fill a GPU, and few enough to let a run stop within a second.
  const double batch_rays = device.kind() == "cpu" ? 1 << 21 : 1 << 24;
  const Index count = count_of(patches.list);
  const std::vector<double> rays = share_out_rays(patches.list, effort);
  const std::unique_ptr<rays::RayCaster> caster =
      device.make_ray_caster(*traced.tree(), patches.tree);
  std::vector<RayTally> tallies(count);
  double links = 0;
  for (Index first = 0, end = 0; first < count; first = end) {
    for (double sum = 0; end < count && sum < batch_rays;) {
      sum += rays[end++];
    }
    std::vector<TracedSheets::Sources> sources(end - first);
    parallel_for(
        end - first,
        [&](Index i) {
          const RadiationPatch& patch = patches.list[first + i];
          sources[i] = traced.sources_on(patch.faces, patch.face_areas, patch.cell,
                                         static_cast<std::size_t>(rays[first + i]));
        },
        4);
    rays::Emitters emitters;
    for (Index i = first; i < end; ++i) {
      // Another effort draws other rays, so that the two can judge each other.
      sources[i - first].add_to(emitters, rays[i], rays::scrambled(count) + i);
    }
    caster->load(emitters);
    caster->cast();
    const Index* const targets = caster->targets();
    parallel_for(
        end - first,
        [&](Index i) {
          const rays::Emitter& emitter = emitters.list[i];
          RayTally tally{emitter.rays};
          HitCounter counter(count);
          for (const Index target : std::span(targets + emitter.first_ray, emitter.rays)) {
            tally.escapes += target == rays::in_the_sky ? 1 : 0;
            if (target >= 0) {
              ++tally.hits;
              counter.add(target, 1);
            }
          }
          tally.counts = counter.take();
          tallies[first + i] = std::move(tally);
        },
        4);
    for (Index i = first; i < end; ++i) {
      links += static_cast<double>(tallies[i].counts.size());
    }
    require_room_for_links(2 * links, count);
  }
  return tallies;
}

RawVector<Index> find_groups(const std::vector<RayTally>& tallies) {
  ConcurrentSets sets(count_of(tallies));
  parallel_for(
      count_of(tallies),
      [&](Index patch) {
        for (const HitCount& each : tallies[patch].counts) {
          sets.merge(patch, each.patch);
        }
      },
      64);
  return tabulate(count_of(tallies), [&](Index patch) { return sets.find(patch); });
}

/// A link takes the rays of both its ends, over the sum of their densities. That is Veach's balance
/// heuristic: a small patch tells best how much a large one sees of it. Returns each row's
/// variance.
std::vector<double> link_both_ways(const std::vector<RadiationPatch>& patches,
                                   const std::vector<RayTally>& tallies, PatchViews& views) {
  const Index count = count_of(patches);
  constexpr Index block = 64;
  const Buckets<HitCount> incoming(count, count, [&](Index from, const auto& put) {
    for (const HitCount& each : tallies[from].counts) {
      put(each.patch, HitCount{from, each.count});
    }
  });
  std::vector<std::vector<HitCount>> rows(count);
  parallel_for(
      count,
      [&](Index patch) {
        HitCounter counter(count);
        for (const std::span<const HitCount> some :
             {std::span(tallies[patch].counts), incoming[patch]}) {
          for (const HitCount& each : some) {
            counter.add(each.patch, each.count);
          }
        }
        rows[patch] = counter.take();
      },
      block);
  const RawVector<double> densities =
      tabulate(count, [&](Index i) { return tallies[i].rays / patches[i].area; });
  views.link_starts = prefix_sums<Index>(count, [&](Index i) { return rows[i].size(); });
  views.links.resize(views.link_starts.back());
  std::vector<double> variances(count);
  parallel_for(
      count,
      [&](Index patch) {
        for (Index i = views.link_starts[patch]; const auto& [other, hits] : rows[patch]) {
          const double each = 1 / (densities[patch] + densities[other]);
          views.links[i++] = {other, static_cast<float>(hits * each)};
          variances[patch] += hits * each * each;
        }
      },
      block);
  return variances;
}

template <class Weight>
double sum_of_links(const PatchViews& views, Index patch, const Weight& weight) {
  double sum = 0;
  for (Index i = views.link_starts[patch]; i < views.link_starts[patch + 1]; ++i) {
    sum += views.links[i].area * weight(views.links[i].patch);
  }
  return sum;
}

/// Scales rows and columns alike, after Sinkhorn, until the rows' sums are close to `goals`.
void scale_links(const RawVector<double>& goals, PatchViews& views) {
  constexpr int rounds = 12;
  constexpr std::size_t block = 64;
  RawVector<double> factors = filled(goals.size(), 1.0);
  RawVector<double> next(goals.size());
  for (int round = 0; round < rounds; ++round) {
    parallel_for(
        count_of(goals),
        [&](Index patch) {
          const double sum =
              sum_of_links(views, patch, [&](Index other) { return factors[other]; });
          next[patch] = sum > 0 ? std::sqrt(factors[patch] * goals[patch] / sum) : 1;
        },
        block);
    std::swap(factors, next);
  }
  parallel_for(
      count_of(goals),
      [&](Index patch) {
        for (Index i = views.link_starts[patch]; i < views.link_starts[patch + 1]; ++i) {
          views.links[i].area *= static_cast<float>(factors[patch] * factors[views.links[i].patch]);
        }
      },
      block);
}

}  // namespace

ViewedPatches view_patches(const TracedSheets& traced, RadiationPatches patches,
                           const PatchRequest& request, const Device& device) {
  const Index count = count_of(patches.list);
  // Another sheet may be too small or too far for the probes to meet.
  const bool casts = patches.sees_faces || traced.sheets().shells.list.size() > 1;
  const std::vector<RayTally> tallies =
      casts ? cast_from_patches(traced, patches, request.effort(), device)
            : std::vector(count, RayTally{1, 1});

  ViewedPatches viewed{.open_shares = std::vector<double>(count)};
  PatchViews views{.groups = find_groups(tallies)};
  const std::vector<double> variances = link_both_ways(patches.list, tallies, views);

  // A patch's own rays are stratified, so they mostly tell better than its links how much sky it
  // sees. If none escaped, it sees none at all.
  views.sky_areas.resize(count);
  const RawVector<double> goals = tabulate(count, [&](Index i) {
    const RayTally& tally = tallies[i];
    const double each = patches.list[i].area / tally.rays;
    const double open = each * (tally.hits + tally.escapes);
    const double own_variance =
        each * each * std::pow(std::min(tally.hits + 1, tally.escapes), 0.6);
    const double linked = sum_of_links(views, i, [](Index /*other*/) { return 1.0; });
    const double trust = variances[i] > 0 ? own_variance / (own_variance + variances[i]) : 0;
    const double goal =
        open > 0 ? std::min(std::lerp(each * tally.hits, linked, trust), open) : linked;
    views.sky_areas[i] = tally.escapes > 0 ? open - goal : 0;
    viewed.open_shares[i] = open / patches.list[i].area;
    return goal;
  });
  scale_links(goals, views);
  views.areas = tabulate(count, [&](Index i) {
    views.sky_areas[i] = views.has_links(i) ? views.sky_areas[i] : patches.list[i].area;
    return views.sky_areas[i] + sum_of_links(views, i, [](Index /*other*/) { return 1.0; });
  });
  add_neighbours(patches.list, viewed.open_shares, views);

  for (Index i = 0; i < count; ++i) {
    viewed.rays += casts ? tallies[i].rays : 0;
    patches.list[i].faces = std::vector<Index>();
    patches.list[i].face_areas = std::vector<float>();
  }
  viewed.patches = std::move(patches);
  viewed.views = std::make_shared<const PatchViews>(std::move(views));
  return viewed;
}

std::shared_ptr<const PatchViews> ViewedPatches::views_from(const std::vector<bool>& roots) const {
  const RawVector<Index>& groups = views->groups;
  BoolArray is_reached(groups.size());
  for (std::size_t patch = 0; patch < groups.size(); ++patch) {
    is_reached[groups[patch]] |= roots[patches.list[patch].root];
  }
  const auto kept_links = [&](Index patch) {
    return is_reached[groups[patch]] ? views->link_starts[patch + 1] - views->link_starts[patch]
                                     : 0;
  };
  PatchViews kept{prefix_sums<Index>(views->size(), kept_links),
                  {},
                  views->neighbour_starts,
                  views->neighbours,
                  views->sky_areas,
                  views->areas,
                  views->radii,
                  groups};
  if (kept.link_starts.back() == views->link_starts.back()) {
    return views;
  }
  for (Index patch = 0; patch < views->size(); ++patch) {
    const auto first = views->links.begin() + views->link_starts[patch];
    kept.links.insert(kept.links.end(), first, first + kept_links(patch));
    kept.sky_areas[patch] = kept.has_links(patch) ? kept.sky_areas[patch] : kept.areas[patch];
  }
  return std::make_shared<const PatchViews>(std::move(kept));
}

}  // namespace surfheat
