#include "io/hdf5/output_driver.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <limits>
#include <new>
#include <system_error>
#include <utility>

#include "io/hdf5/library.hpp"

namespace surfheat::hdf5 {

/// The library's handle, and the functions that it calls on it.
struct OutputDriver::File : H5FD_t {
  OutputDriver* owner;
  haddr_t allocated_end;
  haddr_t written_end;

  static File& of(H5FD_t* file) { return *static_cast<File*>(file); }

  static H5FD_t* open(const char* /*name*/, unsigned /*flags*/, hid_t access, haddr_t /*limit*/) {
    return new (std::nothrow)
        File{{}, *static_cast<OutputDriver* const*>(H5Pget_driver_info(access)), 0, 0};
  }

  static herr_t read(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t address,
                     std::size_t size, void* bytes) {
    // What was never written reads as zeros.
    std::memset(bytes, 0, size);
    if (pread(of(file).owner->descriptor_, bytes, size, static_cast<off_t>(address)) < 0) {
      of(file).owner->note_failure();
    }
    return 0;
  }

  static herr_t write(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t address,
                      std::size_t size, const void* bytes) {
    OutputDriver& owner = *of(file).owner;
    for (std::size_t done = 0; done < size && owner.failure_ == 0;) {
      const ssize_t more = pwrite(owner.descriptor_, static_cast<const char*>(bytes) + done,
                                  size - done, static_cast<off_t>(address + done));
      if (more >= 0) {
        done += more;
      } else if (errno != EINTR) {
        owner.note_failure();
      }
    }
    of(file).written_end = std::max<haddr_t>(of(file).written_end, address + size);
    return 0;
  }

  static herr_t truncate(H5FD_t* handle, hid_t /*transfer*/, hbool_t /*is_closing*/) {
    File& file = of(handle);
    if (std::exchange(file.written_end, file.allocated_end) != file.allocated_end &&
        ftruncate(file.owner->descriptor_, static_cast<off_t>(file.allocated_end)) != 0) {
      file.owner->note_failure();
    }
    return 0;
  }

  /// Space is allocated as with the library's usual driver, so the file has the same bytes.
  static H5FD_class_t description() {
    H5FD_class_t driver{.name = "surfheat", .fl_map = H5FD_FLMAP_DICHOTOMY};
#if H5_VERSION_GE(1, 13, 2)
    driver.version = H5FD_CLASS_VERSION;
    driver.value = H5_VFD_RESERVED;
#endif
    driver.maxaddr = std::numeric_limits<off_t>::max();
    driver.fc_degree = H5F_CLOSE_WEAK;
    driver.fapl_size = sizeof(void*);
    driver.open = open;
    driver.close = [](H5FD_t* file) {
      delete &of(file);
      return 0;
    };
    driver.query = [](const H5FD_t* /*file*/, unsigned long* features) {
      *features = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA |
                  H5FD_FEAT_AGGREGATE_SMALLDATA;
      return 0;
    };
    driver.get_eoa = [](const H5FD_t* file, H5FD_mem_t /*kind*/) {
      return static_cast<const File*>(file)->allocated_end;
    };
    driver.set_eoa = [](H5FD_t* file, H5FD_mem_t /*kind*/, haddr_t end) {
      of(file).allocated_end = end;
      return 0;
    };
    driver.get_eof = [](const H5FD_t* file, H5FD_mem_t /*kind*/) {
      return static_cast<const File*>(file)->written_end;
    };
    driver.read = read;
    driver.write = write;
    driver.truncate = truncate;
    return driver;
  }
};

OutputDriver::OutputDriver(const std::filesystem::path& file, hid_t access) {
  // The library keeps its structures in memory, and so never reads back one that was lost.
  H5AC_cache_config_t cache{.version = H5AC__CURR_CACHE_CONFIG_VERSION};
  checked(H5Pget_mdc_config(access, &cache));
  cache.evictions_enabled = false;
  cache.incr_mode = H5C_incr__off;
  cache.flash_incr_mode = H5C_flash_incr__off;
  cache.decr_mode = H5C_decr__off;
  checked(H5Pset_mdc_config(access, &cache));

  const H5FD_class_t description = File::description();
  const hid_t driver = checked(H5FDregister(&description));
  const OutputDriver* const self = this;
  const herr_t status = H5Pset_driver(access, driver, static_cast<const void*>(&self));
  H5FDunregister(driver);  // It lives on while `access` or a file refers to it.
  checked(status);

  descriptor_ = open(file.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    throw Error(std::generic_category().message(errno));
  }
}

OutputDriver::~OutputDriver() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
}

void OutputDriver::finish() {
  if (close(std::exchange(descriptor_, -1)) != 0) {
    note_failure();
  }
  if (failure_ != 0) {
    throw Error(std::generic_category().message(failure_));
  }
}

void OutputDriver::note_failure() {
  failure_ = failure_ != 0 ? failure_ : errno;
}

}  // namespace surfheat::hdf5
