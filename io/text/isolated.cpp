#include "io/text/isolated.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <exception>
#include <fstream>
#include <mutex>
#include <system_error>
#include <vector>

#include "core/call_scope.hpp"
#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "core/raw_vector.hpp"

namespace surfheat {
namespace {

/// Only a child sets it, in its own copy.
bool is_child = false;

/// Precedes each part. The end of a file's answer is marked too, since the exit status is lost if
/// SIGCHLD is ignored.
struct Envelope {
  enum class Kind : std::size_t { part, refusal, end };

  Kind kind;
  std::size_t size;
};

void require(bool succeeded) {
  if (!succeeded) {
    throw std::system_error(errno, std::generic_category(), "cannot start a decoding process");
  }
}

void post(std::FILE* answer, Envelope::Kind kind, std::string_view bytes) {
  const Envelope envelope{kind, bytes.size()};
  require(std::fwrite(&envelope, sizeof envelope, 1, answer) == 1);
  require(bytes.empty() || std::fwrite(std::data(bytes), bytes.size(), 1, answer) == 1);
  require(kind == Envelope::Kind::part || std::fflush(answer) == 0);
}

/// None of the host's handlers may run in the child, and a Ctrl-C is the parent's to answer. The
/// signal of a fault kills although it is blocked.
void shed_signal_handlers() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int deadly : {SIGABRT, SIGPROF}) {
    std::signal(deadly, SIG_DFL);
    sigdelset(&blocked, deadly);
  }
  sigprocmask(SIG_SETMASK, &blocked, nullptr);
}

[[noreturn]] void serve(std::size_t begin, std::size_t end, int pipe,
                        const std::function<void(std::size_t, const IsolatedChild&)>& read) {
  is_child = true;
  shed_signal_handlers();
  prctl(PR_SET_DUMPABLE, 0);  // No core file.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    // If the host has closed a standard stream, the pipe may have its number.
    std::FILE* const answer = fdopen(fcntl(pipe, F_DUPFD, STDERR_FILENO + 1), "w");
    require(answer != nullptr);
    try {
      for (std::size_t i = begin; i < end; ++i) {
        const int output = memfd_create("output", 0);
        require(output >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
                dup2(output, STDERR_FILENO) >= 0);
        read(i, {answer});
        post(answer, Envelope::Kind::end, "");
      }
    } catch (const BadInput& error) {
      post(answer, Envelope::Kind::refusal, error.what());
    }
  } catch (...) {
    _exit(1);
  }
  _exit(0);
}

/// The parent's side. The answers come by a pipe, since `ulimit -f` would limit a file in memory.
class ChildProcess {
 public:
  ChildProcess() = default;
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  ~ChildProcess() {
    if (is_running()) {
      kill(id_, SIGKILL);
      while (waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
      }
    }
    close(pipe_);
  }

  /// `work` gets the end of the pipe to write to, and never returns.
  void start(const std::function<void(int pipe)>& work) {
    std::array<int, 2> ends{};
    require(pipe2(ends.data(), O_CLOEXEC) == 0);
    pipe_ = ends[0];
    fcntl(pipe_, F_SETFL, O_NONBLOCK);
    fcntl(pipe_, F_SETPIPE_SZ, 1 << 20);  // Only for speed, so a refusal does no harm.
    {
      // Once ITK has a pool of threads, each fork joins them, which two at once would both try.
      static std::mutex forking;
      const std::scoped_lock lock(forking);
      id_ = fork();
    }
    if (id_ == 0) {
      close(pipe_);
      work(ends[1]);
    }
    close(ends[1]);
    require(id_ > 0);
  }

  /// False if the child ended before it had sent that much.
  bool receive(void* bytes, std::size_t size) {
    for (std::size_t done = 0; done < size;) {
      const ssize_t more = read(pipe_, static_cast<char*>(bytes) + done, size - done);
      if (more > 0) {
        done += more;
      } else if (more == 0 || id_ < 0) {
        return false;
      } else if (pollfd wish{pipe_, POLLIN, 0}; poll(&wish, 1, 100) == 0) {
        // The pipe need not close with the child: another thread's fork may have copied its end.
        is_running();
        stop_if_requested();
      }
    }
    return true;
  }

 private:
  /// Forgets a child that has ended, since its id may go to another process.
  bool is_running() {
    if (id_ > 0 && waitpid(id_, nullptr, WNOHANG) != 0) {
      id_ = -1;
    }
    return id_ > 0;
  }

  pid_t id_ = -1;
  int pipe_ = -1;
};

/// The parts for the next file.
std::vector<RawVector<char>> take_answer(const std::filesystem::path& file, std::string_view format,
                                         ChildProcess& child) {
  std::vector<RawVector<char>> parts;
  for (Envelope envelope{}; child.receive(&envelope, sizeof envelope);) {
    if (envelope.kind == Envelope::Kind::end) {
      return parts;
    }
    RawVector<char>& bytes = parts.emplace_back(envelope.size);
    if (child.receive(bytes.data(), bytes.size()) && envelope.kind == Envelope::Kind::refusal) {
      throw BadInput(std::string(bytes.begin(), bytes.end()));
    }
  }
  throw BadInput(
      file, fmt::format("is truncated, corrupt, or of a kind that cannot be read as {}", format));
}

}  // namespace

void IsolatedChild::send(std::string_view part) const {
  post(answer, Envelope::Kind::part, part);
}

std::string IsolatedChild::printed() {
  std::string text(4096, '\0');
  text.resize(std::max<ssize_t>(pread(STDERR_FILENO, text.data(), text.size(), 0), 0));
  return text;
}

void IsolatedChild::limit_memory_for(const std::filesystem::path& file) {
  rlim_t pages = 0;
  rlimit limit{};
  if (std::ifstream("/proc/self/statm") >> pages && getrlimit(RLIMIT_AS, &limit) == 0) {
    // A DICOM element of ten bytes takes some hundreds once it is parsed.
    const rlim_t room = 64 * std::filesystem::file_size(file) + (rlim_t{1} << 27);
    limit.rlim_cur = std::min(pages * getpagesize() + room, limit.rlim_max);
    setrlimit(RLIMIT_AS, &limit);
  }
}

void IsolatedChild::allow_seconds(double seconds) {
  if (itimerval timer{}; is_child && getitimer(ITIMER_PROF, &timer) == 0) {
    timeval& left = timer.it_value;
    const auto micros = static_cast<std::int64_t>(1e6 * std::min(seconds, 1e6)) + left.tv_usec;
    left = {left.tv_sec + micros / 1'000'000, micros % 1'000'000};
    setitimer(ITIMER_PROF, &timer, nullptr);
  }
}

void read_isolated(std::span<const std::filesystem::path> files, std::string_view format,
                   const std::function<void(std::size_t, const IsolatedChild&)>& read,
                   const std::function<void(std::size_t, IsolatedParts)>& use,
                   const AroundFork& around_fork) {
  // Starting a process takes as long as reading several slices.
  constexpr std::size_t files_a_child = 32;
  std::vector<std::exception_ptr> failures(chunk_count(files.size(), files_a_child));
  parallel_chunks(files.size(), files_a_child, [&](std::size_t begin, std::size_t end) {
    try {
      ChildProcess child;
      const auto start = [&] { child.start([&](int pipe) { serve(begin, end, pipe, read); }); };
      around_fork ? around_fork(start) : start();
      for (std::size_t i = begin; i < end; ++i) {
        const std::vector<RawVector<char>> answer = take_answer(files[i], format, child);
        std::vector<std::string_view> parts;
        parts.reserve(answer.size());
        for (const RawVector<char>& part : answer) {
          parts.emplace_back(part.data(), part.size());
        }
        use(i, parts);
      }
    } catch (const BadInput&) {
      failures[begin / files_a_child] = std::current_exception();
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) {
      std::rethrow_exception(failure);
    }
  }
}

}  // namespace surfheat
