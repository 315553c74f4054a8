#include "io/image/isolated.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <exception>
#include <fstream>
#include <memory>
#include <system_error>
#include <vector>

#include "core/errors.hpp"
#include "core/parallel.hpp"

namespace surfheat {
namespace {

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

[[noreturn]] void serve(std::size_t begin, std::size_t end, std::FILE* answer,
                        const std::function<void(std::size_t, const IsolatedChild&)>& read) {
  prctl(PR_SET_DUMPABLE, 0);  // No core file.
  try {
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

/// All that a child wrote for the files from `begin` to `end`.
std::pair<std::shared_ptr<char>, std::size_t> ask_child(
    std::size_t begin, std::size_t end,
    const std::function<void(std::size_t, const IsolatedChild&)>& read) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> answer(
      fdopen(memfd_create("answer", MFD_CLOEXEC), "w+"), std::fclose);
  require(answer != nullptr);
  const pid_t child = fork();
  require(child >= 0);
  if (child == 0) {
    serve(begin, end, answer.get(), read);
  }
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  const std::size_t size = std::max<off_t>(lseek(fileno(answer.get()), 0, SEEK_END), 0);
  void* const bytes = mmap(nullptr, size + 1, PROT_READ, MAP_SHARED, fileno(answer.get()), 0);
  require(bytes != MAP_FAILED);
  return {{static_cast<char*>(bytes), [size](char* start) { munmap(start, size + 1); }}, size};
}

/// Drops one file's answer from `rest`.
std::vector<std::string_view> take_answer(const std::filesystem::path& file,
                                          std::string_view format, std::string_view& rest) {
  std::vector<std::string_view> parts;
  while (rest.size() >= sizeof(Envelope)) {
    const auto envelope = value_in<Envelope>(rest);
    const std::string_view bytes = rest.substr(sizeof envelope, envelope.size);
    rest.remove_prefix(sizeof envelope + bytes.size());
    if (envelope.kind == Envelope::Kind::end) {
      return parts;
    }
    if (envelope.kind == Envelope::Kind::refusal) {
      throw BadInput(std::string(bytes));
    }
    parts.push_back(bytes);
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

void read_isolated(std::span<const std::filesystem::path> files, std::string_view format,
                   const std::function<void(std::size_t, const IsolatedChild&)>& read,
                   const std::function<void(std::size_t, IsolatedParts)>& use) {
  // Starting a process takes as long as reading several slices.
  constexpr std::size_t files_a_child = 32;
  std::vector<std::exception_ptr> failures(chunk_count(files.size(), files_a_child));
  parallel_chunks(files.size(), files_a_child, [&](std::size_t begin, std::size_t end) {
    try {
      const auto [bytes, size] = ask_child(begin, end, read);
      std::string_view rest(bytes.get(), size);
      for (std::size_t i = begin; i < end; ++i) {
        use(i, take_answer(files[i], format, rest));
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
