#include "io/hdf5/library.hpp"

#include <fmt/core.h>

#include <exception>
#include <new>

#include "core/errors.hpp"
#include "io/hdf5/output_driver.hpp"

namespace surfheat::hdf5 {
namespace {

/// There is one library in a process, so there is one lock.
std::mutex library_mutex;

thread_local std::string innermost_cause;

herr_t note_cause(hid_t stack, void* /*unused*/) {
  const auto note = [](unsigned depth, const H5E_error2_t* error, void*) -> herr_t {
    if (depth == 0 && error->desc != nullptr) {
      innermost_cause = error->desc;
    }
    return 0;
  };
  return H5Ewalk2(stack, H5E_WALK_UPWARD, note, nullptr);
}

H5::FileAccPropList access_properties() {
  H5::FileAccPropList access;
  access.setSec2();
  access.setFileLocking(false, true);
  // Without buffers, values go straight to and from the file.
  access.setCache(0, 0, 0, 0);
  access.setSieveBufSize(0);
  return access;
}

/// The host may use the library too, on other threads. A build for threads has a lock of its own
/// for that, which it holds while it calls back.
void fork_with_the_library_held(const std::function<void()>& fork) {
  struct Call {
    const std::function<void()>& fork;
    std::exception_ptr failure;
  } call{fork, nullptr};
  const auto call_once = [](hid_t /*list*/, const char* /*property*/, void* data) {
    Call& given = *static_cast<Call*>(data);
    try {
      given.fork();
    } catch (...) {
      given.failure = std::current_exception();
    }
    return 1;
  };
  const Turn turn;
  checked(H5Piterate(H5P_FILE_ACCESS_DEFAULT, nullptr, call_once, &call));
  if (call.failure) {
    std::rethrow_exception(call.failure);
  }
}

}  // namespace

Turn::Turn() : lock_(library_mutex) {
  H5Eget_auto2(H5E_DEFAULT, &hosts_handler_, &hosts_data_);
  // In place of printing. By the time of a `catch`, destructors have cleared the error stack.
  H5Eset_auto2(H5E_DEFAULT, note_cause, nullptr);
}

Turn::~Turn() {
  H5Eset_auto2(H5E_DEFAULT, hosts_handler_, hosts_data_);
}

std::string last_cause() {
  // A failed system call is described at length. Only the system's own message helps the user.
  constexpr std::string_view opening = "error message = '";
  const std::size_t at = innermost_cause.find(opening);
  if (at == std::string::npos) {
    return innermost_cause.empty() ? "HDF5 gave no cause" : innermost_cause;
  }
  const std::string rest = innermost_cause.substr(at + opening.size());
  return rest.substr(0, rest.find('\''));
}

H5::H5File open_file(const std::filesystem::path& path, bool may_be_short) {
  const H5::FileAccPropList access = access_properties();
  if (may_be_short) {
    // As HDF5's own h5clear does.
    const hbool_t skips = true;
    access.setProperty("skip_eof_check", static_cast<const void*>(&skips));
  }
  return {path.string(), H5F_ACC_RDONLY, H5::FileCreatPropList::DEFAULT, access};
}

void ask_child(const std::filesystem::path& file, std::string_view refusal,
               const std::function<void(const IsolatedChild&)>& send,
               const std::function<void(IsolatedParts)>& take) {
  const auto read = [&](std::size_t /*only*/, const IsolatedChild& child) {
    // Opening takes a millisecond. Each read adds its own allowance.
    IsolatedChild::allow_seconds(2);
    try {
      with_causes([&] { send(child); });
    } catch (const Error& error) {
      throw BadInput(file, fmt::format("{}: {}", refusal, error.what()));
    } catch (const std::bad_alloc&) {
      throw BadInput(file, "needs more memory than is free, or is corrupt");
    }
  };
  read_isolated(
      {&file, 1}, "VTKHDF", read, [&](std::size_t /*only*/, IsolatedParts parts) { take(parts); },
      fork_with_the_library_held);
}

void write_file(const std::filesystem::path& path,
                const std::function<void(const H5::Group& root)>& fill) {
  const Turn turn;
  with_causes([&] {
    const H5::FileAccPropList access = access_properties();
    // An Appender knows only the oldest layouts, and needs numbers that never straddle two pages.
    access.setLibverBounds(H5F_LIBVER_EARLIEST, H5F_LIBVER_V110);
    access.setAlignment(1, 8);
    OutputDriver output(path, access.getId());
    fill(H5::H5File(path.string(), H5F_ACC_TRUNC, H5::FileCreatPropList::DEFAULT, access));
    output.finish();
  });
}

}  // namespace surfheat::hdf5
