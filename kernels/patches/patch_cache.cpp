#include "kernels/patches/patch_cache.hpp"

#include <algorithm>
#include <span>
#include <tuple>

#include "core/parallel.hpp"

namespace surfheat {
namespace {

/// The binding stops the build if a budget gains a member.
auto members_of(const PatchBudget& budget) {
  const auto& [rows, slots, workers, load, resident_load, patch, stage, pass, hidden] = budget;
  return std::tuple(rows, slots, workers, load, resident_load, patch, stage, pass, hidden);
}

}  // namespace

std::shared_ptr<const Patches> PatchCache::get(const RowGraph& graph, const PatchBudget& budget) {
  const std::span starts(graph.slice_starts, chunk_count(graph.rows, slice_rows) + 1);
  const std::span neighbours(graph.neighbours, std::size_t{slice_rows} * starts.back());
  if (graph.rows != rows_ || members_of(budget) != members_of(budget_) ||
      !std::ranges::equal(starts, slice_starts_) || !std::ranges::equal(neighbours, neighbours_)) {
    *this = {};
    patches_ = patches_for(graph, budget, nullptr);
    slice_starts_.assign(starts.begin(), starts.end());
    neighbours_.assign(neighbours.begin(), neighbours.end());
    budget_ = budget;
    rows_ = graph.rows;
  }
  return patches_;
}

std::shared_ptr<const Patches> patches_for(const RowGraph& graph, const PatchBudget& budget,
                                           PatchCache* cache) {
  if (cache != nullptr) {
    return cache->get(graph, budget);
  }
  std::optional<Patches> patches = build_patches(graph, budget);
  return patches ? std::make_shared<const Patches>(std::move(*patches)) : nullptr;
}

}  // namespace surfheat
