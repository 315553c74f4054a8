#pragma once

#include <any>
#include <optional>
#include <string>
#include <tuple>

#include "kernels/cpu/pass_runner.hpp"
#include "kernels/cpu/patch_budget.hpp"
#include "kernels/cpu/stage_kernel.hpp"
#include "kernels/cpu/tile_kernel.hpp"

namespace surfheat {

namespace cpu {
template <class Real>
class LoadedPatches;
}  // namespace cpu

/// Runs the functors of BasicBackend on the CPU's threads.
struct CpuExecutor {
  template <class T>
  using Array = HostArray<T>;
  template <class T>
  using Buffer = HostArray<T>;

  static Processor processor() { return CpuTag{}; }

  template <class Functor>
  void for_each(Index count, const Functor& functor) const {
    parallel_for(count, functor);
  }

  template <class Functor>
  auto reduce(Index count, const Functor& functor) const {
    using Result = Functor::Result;
    return parallel_reduce(count, Result{}, functor,
                           [](const Result& a, const Result& b) { return Functor::merge(a, b); });
  }

  class Reducer {
   public:
    template <class Functor>
    void start(Index count, const Functor& functor) {
      result_ = CpuExecutor().reduce(count, functor);
    }

    template <class Merger>
    auto finish() const {
      return std::any_cast<typename Merger::Result>(result_);
    }

   private:
    std::any result_;
  };

  template <class Matrix, class Real>
  void run_stage(const Matrix& matrix, const BasicStage<Real>& stage,
                 const StageFields<HostArray<Real>>& fields) const {
    cpu::run_stage(matrix, stage, fields);
  }

  static constexpr int teams_per_tile = 1;
  static constexpr std::size_t rows_between_pauses = 50'000'000;
  template <class Real>
  using LoadedPatches = cpu::LoadedPatches<Real>;

  template <class Real>
  void run_tiles(Index count, const TileStage<Real>& stage, const cpu::HostMatrix<Real>& matrix,
                 const HostArray<Real>& conductances, const HostArray<Real>& potential) const {
    cpu::run_tiles(count, stage, matrix, conductances.data(), potential.data());
  }

  static constexpr bool has_banks = false;

  template <class Real>
  PatchBudget patch_budget() const {
    return cpu::patch_budget(sizeof(Real));
  }

  /// The view must be the same in every call.
  template <class Real>
  void run_passes(const PatchView<Real>& view, const Passes<Real>& passes) {
    auto& runner = std::get<std::optional<cpu::PassRunner<Real>>>(runners_);
    if (!runner) {
      runner.emplace(view);
    }
    runner->run(passes);
  }

  /// The system can page, or ends the process: there is no limit to ask for.
  static bool has_room_for(std::size_t /*bytes*/) { return true; }

  static std::string kernel_name() { return "plain"; }
  static void wait() {}

 private:
  std::tuple<std::optional<cpu::PassRunner<float>>, std::optional<cpu::PassRunner<double>>>
      runners_;
};

}  // namespace surfheat
