#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace surfheat::bench {

struct Command {
  /// The first is the program, which is looked for on PATH.
  std::vector<std::string> words;
  /// Takes its output and its messages.
  std::filesystem::path log;
  /// If positive, it is pinned to so many of this process's cores.
  int cores = 0;
  /// If set, it is called every few milliseconds while the command runs.
  std::function<void()> watch;
};

struct ProcessCost {
  double seconds = 0;
  /// Resident.
  double peak_bytes = 0;
};

/// Throws std::runtime_error, with the log's last line, unless the command exits with 0.
ProcessCost run_process(const Command& command);

/// For a row that times a peer on some of the CPU's cores: why `trial` cannot run on its own, with
/// `advice` if the peer is at fault. Empty if it can.
std::string why_peer_cannot_run(const Command& trial, const std::string& backend,
                                const std::string& advice);

/// The cores that this process may run on, with the first of each physical core in front.
std::vector<int> allowed_cores();

/// The file of that name in this program's folder.
std::filesystem::path beside_this_program(const std::string& name);

}  // namespace surfheat::bench
