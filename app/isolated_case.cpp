#include "app/isolated_case.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>
#include <system_error>

#include "core/call_scope.hpp"
#include "core/context.hpp"
#include "core/parallel.hpp"

namespace surfheat {
namespace {

/// "INDEX THREADS"
constexpr const char* case_variable = "SURFHEAT_SWEEP_CASE";

pid_t spawn_self(std::string variable, int output) {
  std::vector<std::string> words;
  std::ifstream command_line("/proc/self/cmdline");
  for (std::string word; std::getline(command_line, word, '\0');) {
    words.push_back(word);
  }
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::vector<char*> environment{variable.data()};
  for (char** each = environ; environment.back() != nullptr; ++each) {
    environment.push_back(*each);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  pid_t child = -1;
  const int fault = posix_spawn(&child, "/proc/self/exe", &actions, nullptr, arguments.data(),
                                environment.data());
  posix_spawn_file_actions_destroy(&actions);
  return fault == 0 ? child : -1;
}

bool is_stopping() {
  try {
    stop_if_requested();
    return false;
  } catch (const Interrupted&) {
    return true;
  }
}

/// Until the child closes its end. It passes on a SIGTERM, which only this process may have had.
std::string read_answer(int input, pid_t child) {
  std::string answer;
  std::array<char, 4096> piece{};
  for (bool is_told = false;;) {
    if (!is_told && is_stopping()) {
      is_told = true;
      kill(child, SIGTERM);
    }
    if (pollfd ready{.fd = input, .events = POLLIN}; poll(&ready, 1, 50) > 0) {
      const ssize_t count = read(input, piece.data(), piece.size());
      if (count <= 0) {
        return answer;
      }
      answer.append(piece.data(), count);
    }
  }
}

}  // namespace

CaseResult run_isolated(std::size_t index) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "no pipe can be made");
  }
  const pid_t child =
      spawn_self(fmt::format("{}={} {}", case_variable, index, thread_count()), ends[1]);
  close(ends[1]);
  const std::string answer = child < 0 ? "" : read_answer(ends[0], child);
  close(ends[0]);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0) {
    throw std::runtime_error("no process can be started for it");
  }
  if (status == 0) {
    return case_result_from(answer);
  }
  stop_if_requested();
  throw std::runtime_error(
      WIFSIGNALED(status)
          ? fmt::format("it crashed: {}{}", strsignal(WTERMSIG(status)),
                        WTERMSIG(status) == SIGKILL ? ", as when memory runs out" : "")
          : fmt::format("it ended its process, with status {}", WEXITSTATUS(status)));
}

std::optional<std::size_t> enter_isolation(Context& context) {
  const char* text = std::getenv(case_variable);
  std::size_t index = 0;
  int threads = 0;
  if (text == nullptr || !(std::istringstream(text) >> index >> threads)) {
    return std::nullopt;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  context.threads = threads;
  return index;
}

}  // namespace surfheat
