#include "app/command_device.hpp"

#include "sim/model/setting_error.hpp"

namespace surfheat {
namespace {

BackendChoice choice_of(const std::optional<std::string>& backend) {
  if (backend == name_of(BackendChoice::cpu)) {
    return BackendChoice::cpu;
  }
  return backend == name_of(BackendChoice::cuda) ? BackendChoice::cuda : BackendChoice::automatic;
}

template <class Step>
auto blaming_flag(const Step& step) {
  try {
    return step();
  } catch (const SettingError& error) {
    throw InputError("--backend: " + error.cause());
  }
}

}  // namespace

CommandDevice::CommandDevice(const std::optional<std::string>& backend)
    : pending_(blaming_flag([&] { return PendingDevice(choice_of(backend)); })) {}

std::unique_ptr<Device> CommandDevice::take(Notices& notices) {
  return blaming_flag([&] { return pending_.take(notices); });
}

}  // namespace surfheat
