#pragma once

#include <array>
#include <optional>
#include <vector>

#include "kernels/cpu/host_array.hpp"
#include "kernels/cpu/patch_kernel.hpp"

namespace surfheat::cpu {

/// Runs passes on all threads, with results that depend neither on their count nor on the patches.
///
/// A patch's rows lie in short runs, and picking them out of a field costs as much as two stages.
/// So only the first pass reads the caller's fields, and only the last writes them. In between, the
/// fields are kept patch by patch in the order of the slots, and only halos are picked out.
template <class Real>
class PassRunner {
 public:
  /// What the view points to must outlive this.
  explicit PassRunner(const PatchView<Real>& view, Gather method = fastest_gather());

  void run(const Passes<Real>& passes);

 private:
  /// A row of a patch's halo, and where its owner keeps it.
  struct HaloRow {
    Index kept_at;
    Index slot;
  };

  /// Where it has none yet, makes room for each field that the passes use.
  void make_room(const Passes<Real>& passes);
  void run_patch(Index index, const Passes<Real>& passes, int pass);
  /// What a pass reads of a patch, but for its halo.
  Prefetcher prefetcher_of(Index index, const Passes<Real>& passes, int pass);
  void read_fields(Index index, const Passes<Real>& passes, Real* current, Real* previous);
  void read_kept(Index index, const Passes<Real>& passes, int pass, Real* current, Real* previous);
  void write_fields(Index index, const Passes<Real>& passes, const Real* current,
                    const Real* previous);

  PatchView<Real> view_;
  Gather method_;
  bool prefetches_;
  /// Where each patch keeps the slices that have owned rows; then the end.
  std::vector<Index> kept_starts_;
  /// For each patch, by rising `kept_at`.
  std::vector<std::vector<HaloRow>> halos_;

  /// By `kept_starts_`. Pass p reads the terms at p % 2, and writes the others.
  std::array<std::optional<HostArray<Real>>, 2> current_;
  std::array<std::optional<HostArray<Real>>, 2> previous_;
  std::optional<HostArray<Real>> sum_;
  /// For all stepped slices of each patch in turn.
  std::optional<HostArray<Real>> forcing_;
  std::optional<HostArray<Real>> loss_;
};

}  // namespace surfheat::cpu
