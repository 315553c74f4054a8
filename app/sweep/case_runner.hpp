#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "app/sweep/case_result.hpp"
#include "app/sweep/input_digests.hpp"
#include "app/sweep/sweep_command.hpp"
#include "io/config/sweep.hpp"
#include "pipeline/run_geometry.hpp"

namespace surfheat {

/// A sweep's cases, as the command line modifies them.
class Cases {
 public:
  /// Throws InputError if they cannot be listed.
  Cases(const SweepOptions& options, Notices& notices);

  const SweepOptions& options() const { return options_; }
  const Sweep& sweep() const { return sweep_; }
  const std::vector<std::string>& names() const { return sweep_.names(); }

  /// With the case's own output folder, which lies in the sweep's. Throws InputError.
  Config config(std::size_t index, Notices& notices) const;

 private:
  const SweepOptions& options_;
  Sweep sweep_;
};

/// Runs cases one after another, on one device, and keeps the last one's geometry.
class CaseRunner {
 public:
  /// Opens the device that `sample`, a valid case, names. Throws InputError if it cannot.
  CaseRunner(const Cases& cases, std::size_t sample, Notices& notices);

  /// It prints nothing, and a fault or an interruption is in the result. `on_begin` is as in
  /// RunMode. A case that has ended a process before is isolated.
  CaseResult run(std::size_t index, const std::function<void()>& on_begin);
  /// The same, always in this process.
  CaseResult run_here(std::size_t index, const std::function<void()>& on_begin);

 private:
  /// Shows no progress, and keeps the notices.
  class Listener final : public Console {
   public:
    Listener() { set_quiet(true); }

    void note(const std::string& message) override;
    void warn(const std::string& message) override;

    std::vector<std::string> notes;
    std::vector<std::string> warnings;
  };

  CaseResult run_or_throw(std::size_t index, const std::function<void()>& on_begin);

  const Cases& cases_;
  std::filesystem::path sweep_folder_;
  Listener listener_;
  std::optional<PendingDevice> device_;
  GeometryCache geometry_;
  InputDigests digests_;
};

/// A failed case's result.
CaseResult failure_of(std::size_t index, const std::exception& cause);

}  // namespace surfheat
