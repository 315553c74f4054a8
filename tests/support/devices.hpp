#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <string>

#include "kernels/device.hpp"

namespace surfheat::test {

/// Sets `gpu`. Without one it skips the test, or fails it if SURFHEAT_REQUIRE_GPU is set and not 0.
/// Call it from SetUp, so that the test's body does not run.
void open_gpu_or_skip(std::unique_ptr<Device>& gpu);

/// One way to take a step.
struct StepPath {
  std::string name;
  bool on_gpu = false;
  StepKernel kernel = StepKernel::automatic;
};

inline void PrintTo(const StepPath& path,  // NOLINT(readability-identifier-naming): GoogleTest's.
                    std::ostream* stream) {
  *stream << path.name;
}

/// For tests that run on the CPU, and on the GPU by each of its kernels.
class OnEachPath : public ::testing::TestWithParam<StepPath> {
 protected:
  void SetUp() override;

  const Device& device() const { return *device_; }
  static StepKernel kernel() { return GetParam().kernel; }

 private:
  std::unique_ptr<Device> device_;
};

/// For tests that compare the GPU with the CPU.
class OnGpu : public ::testing::Test {
 protected:
  void SetUp() override { open_gpu_or_skip(gpu_); }

  const Device& gpu() const { return *gpu_; }

 private:
  std::unique_ptr<Device> gpu_;
};

}  // namespace surfheat::test

/// Every test that needs a GPU has "Gpu" in its name, for --gtest_filter.
#define INSTANTIATE_ON_EACH_PATH(suite)                                                       \
  INSTANTIATE_TEST_SUITE_P(                                                                   \
      , suite,                                                                                \
      ::testing::Values(::surfheat::test::StepPath{"Cpu"},                                    \
                        ::surfheat::test::StepPath{"GpuTexture", true, StepKernel::texture},  \
                        ::surfheat::test::StepPath{"GpuPlain", true, StepKernel::plain},      \
                        ::surfheat::test::StepPath{"GpuPatches", true, StepKernel::patches}), \
      ::testing::PrintToStringParamName())
