#include "io/hdf5/file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <tuple>

#include "io/hdf5/library.hpp"
#include "io/hdf5/ram_disk.hpp"

namespace surfheat::hdf5 {
namespace {

/// More than HDF5 allocates during a flush.
constexpr std::int64_t flush_bytes = 1 << 14;

Handle access_properties() {
  prepare_library();
  Handle properties(H5Pcreate(H5P_FILE_ACCESS));
  checked(H5Pset_fapl_sec2(properties.id()));
  checked(H5Pset_file_locking(properties.id(), false, true));
  // Without a chunk cache, values go straight between their array and the file.
  checked(H5Pset_cache(properties.id(), 0, 0, 0, 0));
  return properties;
}

}  // namespace

File File::open(const std::filesystem::path& path) {
  const Handle access = access_properties();
  return File(Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.id())));
}

File File::create(const std::filesystem::path& path) {
  const Handle access = access_properties();
  // An Appender knows only the oldest layouts, and needs numbers that never straddle two pages.
  checked(H5Pset_libver_bounds(access.id(), H5F_LIBVER_EARLIEST, H5F_LIBVER_V110));
  checked(H5Pset_alignment(access.id(), 1, 8));
  return File(Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access.id())));
}

void File::reserve(std::int64_t bytes) const {
  prefetch_ram_disk(descriptor(), size(), size() + bytes);
  const int error = posix_fallocate(descriptor(), size(), bytes);
  // Some file systems cannot reserve; there, the write itself has to tell.
  if (error == ENOSPC || error == EDQUOT || error == EFBIG) {
    // What was got so far may be needed to say that the run failed.
    std::ignore = ftruncate(descriptor(), size());
    throw Error(std::generic_category().message(error));
  }
}

void File::finish() {
  reserve(flush_bytes);
  checked(H5Fflush(id(), H5F_SCOPE_LOCAL));
  if (ftruncate(descriptor(), size()) != 0) {
    throw Error(std::generic_category().message(errno));
  }
  close();
}

int File::descriptor() const {
  void* pointer = nullptr;
  checked(H5Fget_vfd_handle(id(), H5P_DEFAULT, &pointer));
  return *static_cast<int*>(pointer);
}

std::int64_t File::size() const {
  hsize_t bytes = 0;
  checked(H5Fget_filesize(id(), &bytes));
  return static_cast<std::int64_t>(bytes);
}

}  // namespace surfheat::hdf5
