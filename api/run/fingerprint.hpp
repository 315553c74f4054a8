#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/json.hpp"
#include "io/config/config.hpp"

namespace surfheat {

/// All that decides a run's answer. Caches, resumes and sweeps ask it whether two runs are the
/// same. The device and the output folder do not count, and a file counts by its contents, so that
/// a study can be moved, or finished on another machine.
class Fingerprint {
 public:
  using Digests = std::map<std::string, std::vector<std::string>>;

  /// Until the config has its `input_digests`, its files count by their paths.
  explicit Fingerprint(const Config& config);
  /// From an earlier run's record of its resolved settings and its files' digests.
  Fingerprint(Json settings, Digests files);

  const Json& settings() const { return settings_; }
  const Digests& files() const { return files_; }

  /// Less the settings with these keys, which are of the form "time.end".
  Fingerprint without(const std::vector<std::string>& keys) const;
  /// A text that is the same for two runs if all settings and files at or below these keys are.
  std::string text_of(const std::vector<std::string>& keys) const;

  struct Change {
    std::string key;
    /// If not, these two are the setting's values.
    bool is_file = false;
    Json earlier;
    Json now;
  };
  /// The first. A setting that the earlier run's release did not have is none.
  std::optional<Change> change_since(const Fingerprint& earlier) const;

 private:
  Json settings_;
  Digests files_;
};

}  // namespace surfheat
