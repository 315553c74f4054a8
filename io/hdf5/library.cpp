#include "io/hdf5/library.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>

namespace surfheat::hdf5 {
namespace {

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
  // In place of printing. By the time of a `catch`, destructors have cleared the error stack.
  H5Eset_auto2(H5E_DEFAULT, note_cause, nullptr);
  // With a handler, it would list at exit what a damaged file has left it unable to free.
  [[maybe_unused]] static const int once =
      std::atexit([] { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); });
  H5::FileAccPropList access;
  access.setSec2();
  access.setFileLocking(false, true);
  // Without buffers, values go straight to the file, and no destructor has a write that may fail.
  access.setCache(0, 0, 0, 0);
  access.setSieveBufSize(0);
  return access;
}

void exit_at_once(int status, void* /*unused*/) {
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace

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

void write_file(const std::filesystem::path& path,
                const std::function<void(const H5::Group& root)>& fill) {
  const H5::FileAccPropList access = access_properties();
  // An Appender knows only the oldest layouts, and needs numbers that never straddle two pages.
  access.setLibverBounds(H5F_LIBVER_EARLIEST, H5F_LIBVER_V110);
  access.setAlignment(1, 8);
  // It is closed here, since ~H5File would repeat a close that failed, and crash.
  const hid_t file = checked(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.getId()));
  std::exception_ptr failure;
  try {
    with_causes([&] { fill(H5::H5File(file)); });
  } catch (...) {
    failure = std::current_exception();
  }
  const herr_t closed = H5Fclose(file);
  if (closed < 0) {
    // The C++ API's exit handler would repeat it too.
    on_exit(exit_at_once, nullptr);
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  checked(closed);
}

}  // namespace surfheat::hdf5
