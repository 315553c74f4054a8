#include "bench/commands/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <future>
#include <stdexcept>

#include "bench/stopwatch.hpp"

namespace surfheat::bench {
namespace {

void pin_this_thread(int count) {
  const std::vector<int> cores = allowed_cores();
  cpu_set_t set;
  CPU_ZERO(&set);
  for (int i = 0; i < count; ++i) {
    CPU_SET(cores.at(i), &set);
  }
  if (sched_setaffinity(0, sizeof set, &set) != 0) {
    throw std::runtime_error(fmt::format("cannot pin to {} cores", count));
  }
}

/// The child inherits the cores of the calling thread, which stays pinned.
pid_t start(const Command& command) {
  if (command.cores > 0) {
    pin_this_thread(command.cores);
  }
  std::vector<std::string> words = command.words;
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, command.log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int fault = posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (fault != 0) {
    throw std::runtime_error(fmt::format("cannot start {}: {}", words[0], std::strerror(fault)));
  }
  return child;
}

/// So far, or zero once it has ended. The figure that wait4 gives would not do: it counts this
/// program's memory too, which the child shared until its exec.
double peak_bytes_of(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("VmHWM:")) {
      return 1024 * std::stod(line.substr(line.find(':') + 1));
    }
  }
  return 0;
}

std::string last_line(const std::filesystem::path& file) {
  std::ifstream text(file);
  std::string last;
  for (std::string line; std::getline(text, line);) {
    last = line.empty() ? last : line;
  }
  return last;
}

}  // namespace

ProcessCost run_process(const Command& command) {
  ProcessCost cost;
  const Stopwatch watch;
  const pid_t child = std::async(std::launch::async, start, std::cref(command)).get();
  std::future<bool> succeeded = std::async(std::launch::async, [&] {
    int status = 0;
    const bool has_ended = waitpid(child, &status, 0) == child;
    cost.seconds = watch.seconds();
    return has_ended && WIFEXITED(status) && WEXITSTATUS(status) == 0;
  });
  do {
    cost.peak_bytes = std::max(cost.peak_bytes, peak_bytes_of(child));
    if (command.watch) {
      command.watch();
    }
  } while (succeeded.wait_for(std::chrono::milliseconds(4)) != std::future_status::ready);
  if (!succeeded.get()) {
    throw std::runtime_error(
        fmt::format("{} failed: {}", command.words[0], last_line(command.log)));
  }
  return cost;
}

std::vector<int> allowed_cores() {
  cpu_set_t set;
  CPU_ZERO(&set);
  sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) {
      cores.push_back(core);
    }
  }
  std::ranges::stable_partition(cores, [](int core) {
    int first = core;
    std::ifstream(fmt::format("/sys/devices/system/cpu/cpu{}/topology/core_cpus_list", core)) >>
        first;
    return first == core;
  });
  return cores;
}

std::filesystem::path beside_this_program(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

std::string why_peer_cannot_run(const Command& trial, const std::string& backend,
                                const std::string& advice) {
  if (backend == "cuda" || std::ssize(allowed_cores()) < trial.cores) {
    return fmt::format("this row is for {} of the CPU's cores", trial.cores);
  }
  try {
    run_process(trial);
    return "";
  } catch (const std::runtime_error& error) {
    return fmt::format("{}. {}", error.what(), advice);
  }
}

}  // namespace surfheat::bench
