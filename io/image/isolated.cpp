#include "io/image/isolated.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace surfheat {
namespace {

void require(bool succeeded) {
  if (!succeeded) {
    throw std::system_error(errno, std::generic_category(), "cannot start a decoding process");
  }
}

/// What parent and child both see.
struct Shared {
  explicit Shared(std::size_t byte_count)
      : size(byte_count),
        memory(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)),
        output(memfd_create("output", MFD_CLOEXEC)) {}
  ~Shared() {
    munmap(memory, size);
    close(output);
  }
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;

  std::size_t size;
  void* memory;
  int output;
};

}  // namespace

IsolatedResult run_isolated(std::size_t size, const std::function<bool(char*)>& fill) {
  // The last byte says that the work is done: the exit status is lost if SIGCHLD is ignored.
  const Shared shared(size + 1);
  require(shared.memory != MAP_FAILED && shared.output >= 0);
  char* const bytes = static_cast<char*>(shared.memory);
  const pid_t child = fork();
  require(child >= 0);
  if (child == 0) {
    prctl(PR_SET_DUMPABLE, 0);  // No core file.
    dup2(shared.output, STDOUT_FILENO);
    dup2(shared.output, STDERR_FILENO);
    try {
      bytes[size] = fill(bytes) ? 1 : 0;
    } catch (...) {
      _exit(1);
    }
    _exit(0);
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  IsolatedResult result{std::nullopt, std::string(4096, '\0')};
  result.printed.resize(
      std::max<ssize_t>(pread(shared.output, result.printed.data(), result.printed.size(), 0), 0));
  if (bytes[size] == 1) {
    result.bytes.emplace(bytes, size);
  }
  return result;
}

}  // namespace surfheat
