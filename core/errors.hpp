#pragma once

#include <string>
#include <surfheat/core.hpp>

namespace surfheat {

/// A setting that proves wrong only beside the geometry: a probe far from the surface, say.
/// Whoever read the config adds the file and line, by the key.
class SettingError : public BadInput {
 public:
  /// `key` is the config's dotted path, with list items by index: "probes.0.point".
  SettingError(const std::string& key, const std::string& cause)
      : BadInput(key + ": " + cause), key_size_(key.size()) {}

  std::string key() const { return {what(), key_size_}; }
  std::string cause() const { return what() + key_size_ + 2; }

 private:
  std::size_t key_size_;
};

/// Runs code that knows nothing of configs, and adds the key to its BadInput.
template <class Action>
auto blame(const std::string& key, const Action& action) {
  try {
    return action();
  } catch (const SettingError&) {
    throw;
  } catch (const BadInput& error) {
    throw SettingError(key, error.what());
  }
}

}  // namespace surfheat
