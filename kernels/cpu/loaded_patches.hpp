#pragma once

#include <array>
#include <functional>
#include <memory>
#include <vector>

#include "kernels/cpu/cpu_executor.hpp"
#include "kernels/patches/placed_patches.hpp"
#include "kernels/physics/loaded_tiles.hpp"

namespace surfheat::cpu {

/// Takes the stages of a LoadedStep in passes over patches, so that a step reads the weights and
/// the loads' numbers from memory once, or a few times. Each patch's stepped slots are tiles of
/// their own, in which only the owned rows count towards the sums.
template <class Real>
class LoadedPatches {
  using State = DeviceState<CpuExecutor, Real>;

 public:
  /// Null if patches cannot gain on this operator. The arguments are as for LoadedTiles.
  static std::unique_ptr<LoadedPatches> make(State& state, const HostArray<Real>& conductances,
                                             const std::vector<SlottedTerm>& terms,
                                             const RawVector<double>& stiffness,
                                             const TilesView& frame, PatchCache* cache);

  LoadedPatches(State& state, Patches patches, const HostArray<Real>& conductances,
                const std::vector<SlottedTerm>& terms, const RawVector<double>& stiffness,
                const TilesView& frame);

  /// The stages' fields are by row, and they leave out those that change from stage to stage.
  void run(const std::vector<TileStage<Real>>& stages, const std::function<void()>& pause);

  LoadedTiles<CpuExecutor>& tiles() { return tiles_; }

 private:
  /// What passes from one stage to the next.
  enum Carried { last_change, earlier_change, potential, carried_count };
  using CarriedFields = std::array<Field, carried_count>;

  /// Also sets the two lists of slots.
  LoadedTiles<CpuExecutor> tile_patches(const std::vector<SlottedTerm>& terms,
                                        const RawVector<double>& stiffness, const TilesView& frame);
  void run_patch(Index index, const TileStage<Real>* stages, int count);

  State& state_;
  int depth_;
  PlacedPatches<CpuExecutor, Real> placed_;
  /// For each patch; then the end.
  std::vector<Index> first_tiles_;
  /// For each patch, the slots of its tiles that hold no row. Each repeats the one before it.
  std::vector<std::vector<Slot>> empty_slots_;
  LoadedTiles<CpuExecutor> tiles_;
  /// Between two passes. A pass reads the first and writes the second, since patches share rows.
  std::array<CarriedFields, 2> carried_;
};

}  // namespace surfheat::cpu
