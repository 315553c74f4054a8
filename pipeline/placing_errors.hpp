#pragma once

#include "io/config/config.hpp"
#include "sim/model/setting_error.hpp"

namespace surfheat {

/// Adds the file and line to a SettingError that `step` throws.
template <class Step>
auto placing_errors(const Config& config, const Step& step) {
  try {
    return step();
  } catch (const SettingError& error) {
    throw InputError(config.place_of(error.key()) + ": " + error.what());
  }
}

}  // namespace surfheat
