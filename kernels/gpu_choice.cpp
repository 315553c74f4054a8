#include "kernels/gpu_choice.hpp"

#include <dlfcn.h>

#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

namespace surfheat {
namespace {

constexpr const char* visible_devices = "CUDA_VISIBLE_DEVICES";

/// Asks the driver's management library, because CUDA reads the variable when it is first asked.
unsigned count_gpus() {
  void* library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
  if (library == nullptr) {
    return 0;
  }
  const auto start = reinterpret_cast<int (*)()>(dlsym(library, "nvmlInit_v2"));
  const auto count_into =
      reinterpret_cast<int (*)(unsigned*)>(dlsym(library, "nvmlDeviceGetCount_v2"));
  const auto stop = reinterpret_cast<int (*)()>(dlsym(library, "nvmlShutdown"));
  unsigned count = 0;
  if (start != nullptr && count_into != nullptr && stop != nullptr && start() == 0) {
    count = count_into(&count) == 0 ? count : 0;
    stop();
  }
  return count;
}

std::vector<std::string> usable_gpus() {
  std::vector<std::string> gpus;
  if (const char* listed = std::getenv(visible_devices)) {
    std::istringstream list(listed);
    // CUDA too ignores all that follows an empty or negative entry.
    for (std::string gpu; std::getline(list, gpu, ',') && !gpu.empty() && gpu[0] != '-';) {
      gpus.push_back(gpu);
    }
  } else {
    for (unsigned count = count_gpus(); gpus.size() < count;) {
      gpus.push_back(std::to_string(gpus.size()));
    }
  }
  return gpus;
}

}  // namespace

void keep_one_gpu(int turn) {
  if (const std::vector<std::string> gpus = usable_gpus(); !gpus.empty()) {
    setenv(visible_devices, gpus[turn % gpus.size()].c_str(), 1);
  }
}

}  // namespace surfheat
