#include "tests/support/devices.hpp"

#include <cstdlib>
#include <string_view>

namespace surfheat::test {

void open_gpu_or_skip(std::unique_ptr<Device>& gpu) {
  try {
    gpu = open_gpu();
  } catch (const GpuUnavailable& cause) {
    const char* required = std::getenv("SURFHEAT_REQUIRE_GPU");
    if (required != nullptr && *required != '\0' && std::string_view(required) != "0") {
      FAIL() << "SURFHEAT_REQUIRE_GPU is set, but " << cause.what();
    }
    GTEST_SKIP() << cause.what();
  }
}

void OnEachPath::SetUp() {
  if (GetParam().on_gpu) {
    open_gpu_or_skip(device_);
  } else {
    device_ = open_cpu();
  }
}

}  // namespace surfheat::test
