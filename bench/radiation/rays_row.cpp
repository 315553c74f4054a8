#include <algorithm>

#include "bench/radiation/bowl.hpp"
#include "bench/radiation/embree_caster.hpp"
#include "bench/rows.hpp"
#include "bench/stopwatch.hpp"
#include "sim/radiation/patches.hpp"

namespace surfheat::bench {
namespace {

/// From the fronts of a run's own patches, as many from each.
rays::Emitters patch_emitters(const TracedSheets& traced, double rays) {
  PatchRequest request{std::vector<bool>(2 * std::size_t{1} * traced.sheets().chart_count, true),
                       true, 0.01};
  const RadiationPatches patches = make_patches(traced, Importance(traced, {}, {}), request);
  rays::Emitters emitters;
  for (std::uint32_t seed = 0; const RadiationPatch& patch : patches.list) {
    traced.sources_on(patch.faces, patch.face_areas, patch.cell, patch.faces.size())
        .add_to(emitters, rays / count_of(patches.list), seed++);
  }
  return emitters;
}

/// The worst case: the rays of a bundle start all over the mesh, and go every way.
rays::Emitters scattered(const rays::Emitters& by_patch) {
  rays::Emitters emitters;
  emitters.add(
      count_of(by_patch.sources), [&](Index i) { return by_patch.sources[i]; },
      [](Index /*i*/) { return 1.0; }, rays::bundle_rays, 0);
  for (Index bundle = 1; bundle < count_of(by_patch.of_bundle); ++bundle) {
    emitters.list.push_back({0, count_of(by_patch.sources), emitters.ray_count(), rays::bundle_rays,
                             static_cast<std::uint32_t>(bundle)});
    emitters.of_bundle.push_back(bundle);
  }
  return emitters;
}

Result time_rays(Workbench& bench, const TracedSheets& traced, const rays::Emitters& emitters,
                 bool is_a_runs) {
  const Index count = emitters.ray_count();
  Result result{.work = is_a_runs ? "diffuse rays, by patch" : "diffuse rays, scattered",
                .vertices = traced.sheets().mesh.vertex_count()};
  std::vector<Index> first;
  const auto time = [&](const std::string& name, rays::RayCaster& caster, double most_different) {
    caster.load(emitters);
    const double seconds = median_seconds(3, [&] {
      caster.cast();
      caster.wait();
    });
    const Index* const targets = caster.targets();
    if (first.empty()) {
      first.assign(targets, targets + count);
    }
    const double different =
        parallel_sum(count, [&](Index i) { return targets[i] == first[i] ? 0.0 : 1.0; });
    result.checks.push_back(Bound::at_most(name + ": share of the rays that end elsewhere",
                                           different / count, most_different));
    result.timings.push_back(
        {name, seconds, {}, {{"million rays a second", count / seconds / 1e6}}});
    return count / seconds;
  };
  for (const std::unique_ptr<Device>& device : bench.devices) {
    const double speed =
        time("surfheat, " + device->kind(), *device->make_ray_caster(*traced.tree(), {}), 0);
    if (device->kind() == "cuda" && is_a_runs) {
      result.targets.push_back(Bound::at_least("billion rays a second", speed / 1e9, 1));
    }
  }
  if (const std::unique_ptr<rays::RayCaster> embree = make_embree_caster(traced)) {
    // It rounds otherwise where a ray meets an edge.
    time("Embree", *embree, 1e-3);
  }
  result.checks.erase(result.checks.begin());
  return result;
}

}  // namespace

void run_rays_row(Workbench& bench) {
  for (const double vertices : bench.surfaces.sizes({5e5})) {
    const Specimen& specimen = bench.surfaces.with_at_least(vertices);
    for (const auto& [name, mesh] :
         {std::pair<std::string, TriangleMesh>{specimen.name, specimen.surface.mesh},
          {"bowl", make_bowl(vertices)}}) {
      const TracedSheets traced(clean_already(mesh));
      const rays::Emitters emitters =
          patch_emitters(traced, std::min(32.0 * mesh.vertex_count(), 1e8));
      for (const bool is_a_runs : {true, false}) {
        Result result =
            time_rays(bench, traced, is_a_runs ? emitters : scattered(emitters), is_a_runs);
        result.surface = name;
        bench.report.add(std::move(result));
      }
    }
  }
}

}  // namespace surfheat::bench
