#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <surfheat/commands.hpp>

#include "api/inputs/input_files.hpp"
#include "api/run/run_geometry.hpp"
#include "api/sweep/case_result.hpp"
#include "io/config/sweep.hpp"

namespace surfheat {

/// A sweep's cases, as its options modify them.
class Cases {
 public:
  /// Throws BadInput if they cannot be listed. The last two must outlive it.
  Cases(const Case& problem, const SweepOptions& options, const Context& context, Notices& notices);

  const Context& context() const { return context_; }
  /// Whether the sweep has a folder.
  bool writes() const { return writes_; }
  const SweepOptions& options() const { return options_; }
  const Sweep& sweep() const { return sweep_; }
  const std::vector<std::string>& names() const { return sweep_.names(); }

  /// With the case's own output folder, which lies in the sweep's. Throws BadInput.
  Config config(std::size_t index, Notices& notices) const;

 private:
  const SweepOptions& options_;
  const Context& context_;
  bool writes_;
  Sweep sweep_;
};

/// Runs a case in a process of its own, whose crash fails only that case. Throws if it gives no
/// result.
using Isolation = std::function<CaseResult(std::size_t index)>;

/// A hidden file that lies beside the case's folder while the case runs. A case that was under way
/// when a sweep died may be why it died.
std::filesystem::path running_mark(const std::filesystem::path& case_folder);

/// Runs cases one after another, on one device, and keeps the last one's geometry.
class CaseRunner {
 public:
  /// Opens the device that `sample`, a valid case, names. Throws BadInput if it cannot.
  CaseRunner(const Cases& cases, std::size_t sample, Isolation isolation = {});

  /// It prints nothing, and a fault or an interruption is in the result. `on_begin` is as in
  /// RunMode. A case that may have ended a process before is isolated, if that is possible.
  CaseResult run(std::size_t index, const std::function<void()>& on_begin);
  /// The same, always in this process.
  CaseResult run_here(std::size_t index, const std::function<void()>& on_begin);

 private:
  /// Shows no progress, and keeps the notices.
  class Listener final : public Context {
   public:
    explicit Listener(const Context& sweep) : Context(sweep) {}

    void note(const std::string& message) override;
    void warn(const std::string& message) override;

    std::vector<std::string> notes;
    std::vector<std::string> warnings;
  };

  CaseResult run_or_throw(std::size_t index, const std::function<void()>& on_begin);

  const Cases& cases_;
  std::filesystem::path sweep_folder_;
  Isolation isolation_;
  Listener listener_;
  std::optional<PendingDevice> device_;
  GeometryCache geometry_;
  InputDigests digests_;
};

/// A failed case's result.
CaseResult failure_of(std::size_t index, const std::exception& cause);

}  // namespace surfheat
