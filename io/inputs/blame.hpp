#pragma once

#include <string>

#include "sim/model/setting_error.hpp"

namespace surfheat {

/// Runs code that knows nothing of configs, and adds the key to its InputError.
template <class Action>
auto blame(const std::string& key, const Action& action) {
  try {
    return action();
  } catch (const SettingError&) {
    throw;
  } catch (const InputError& error) {
    throw SettingError(key, error.what());
  }
}

}  // namespace surfheat
