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

/// The cores that this process may run on, with the first of each physical core in front.
std::vector<int> allowed_cores();

/// The file of that name in this program's folder.
std::filesystem::path beside_this_program(const std::string& name);

}  // namespace surfheat::bench
