#include "kernels/cpu/pass_runner.hpp"

#include <gtest/gtest.h>

#include "core/call_scope.hpp"
#include "kernels/cpu/cpu_executor.hpp"
#include "kernels/patches/layout.hpp"
#include "kernels/patches/patched_stages.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/network.hpp"

namespace surfheat {
namespace {

using cpu::Gather;

template <Gather method, class Real>
struct GatheringExecutor : CpuExecutor {
  void run_passes(const PatchView<Real>& view, const Passes<Real>& passes) {
    if (!runner) {
      runner.emplace(view, method);
    }
    runner->run(passes);
  }

  std::optional<cpu::PassRunner<Real>> runner;
};

/// The current term, the previous one and the sum, end to end, after lists of 1, 4 and 29 stages.
template <Gather method, class Real>
std::vector<Real> result_with(const PackedOperator& packed, const PatchSize& size) {
  using Executor = GatheringExecutor<method, Real>;
  using State = DeviceState<Executor, Real>;
  State state(packed, StepKernel::patches);
  const auto fill = [&](HostArray<Real>& array, unsigned seed, double scale) {
    const std::vector<double> values = test::random_values(packed.rows(), seed, 0, scale);
    array.write(std::vector<Real>(values.begin(), values.end()));
  };
  fill(state.matrix.loss, 1, 0.02);
  state.matrix.has_loss = true;
  std::array<Field, 4> fields;
  for (unsigned i = 0; i < fields.size(); ++i) {
    fields[i] = state.make_field();
    fill(State::array(fields[i]), 2 + i, 1);
  }

  const RowGraph graph{packed.rows(), packed.slice_starts.data(), packed.neighbours.data()};
  const Partition partition = partition_rows(graph, size).value_or(Partition());
  PatchedStages<Executor, Real> patched(state, lay_out_patches(Processor{}, graph, partition));
  auto& [forcing, current, previous, sum] = fields;
  for (const std::size_t count : {1, 4, 29}) {
    patched.run(std::vector(count, Stage{1.3, -0.3, 0.4, 0.02, 0.01}), current, previous, forcing,
                sum);
  }
  std::vector<Real> result;
  for (const Field* field : {&current, &previous, &sum}) {
    std::ranges::copy(State::array(*field).read(packed.rows()), std::back_inserter(result));
  }
  return result;
}

template <class Real>
void expect_the_same_bits() {
  const test::Network network(make_rectangle(1, 1, 90, 70), 3);
  // One patch has no halo, and at depth 18 few passes.
  const std::vector<Real> whole =
      result_with<Gather::single_loads, Real>(network.packed, {max_patch_depth, 8192, 8192, 16384});
  for (const int threads : {1, 7}) {
    const CallScope scope(threads);
    for (const PatchSize size : {PatchSize{2, 64, 64, 128}, {5, 1024, 1024, 2048}}) {
      EXPECT_TRUE((result_with<Gather::instruction, Real>(network.packed, size)) == whole);
      EXPECT_TRUE((result_with<Gather::single_loads, Real>(network.packed, size)) == whole);
    }
  }
}

TEST(PassRunner, GivesTheSameBitsForAnyPatchesThreadsAndWayOfGathering) {
  expect_the_same_bits<float>();
  expect_the_same_bits<double>();
}

}  // namespace
}  // namespace surfheat
