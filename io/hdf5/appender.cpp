#include "io/hdf5/appender.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <tuple>

#include "io/hdf5/error.hpp"

namespace surfheat::hdf5 {
namespace {

/// The kernel copies a write page by page, and heeds a kill only between pages.
constexpr std::int64_t page_size = 4096;

bool crosses_pages(Address address, std::int64_t size) {
  return address % page_size + size > page_size;
}

}  // namespace

Appender::Appender(const std::filesystem::path& file, Mode mode)
    : RawFile(file, O_RDWR), mode_(mode) {
  // HDF5 locks a file as shared to read it and as exclusive to write it, so this keeps out only
  // writers, which on closing would cut the file back to the length at which they found it. Any
  // other failure means a file system without locks.
  if (flock(descriptor_, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error("another program has it open for writing. Close it there");
  }
}

Appender::~Appender() {
  // The space may be needed to say that the run failed. A file that is shorter than it states does
  // not open, so the statement must reach the disk first.
  if (mode_ == Mode::live &&
      (reserved_end_ == committed_end_ ||
       (pwrite(descriptor_, encoded(committed_end_).data(), 8, end_of_file) == 8 &&
        fdatasync(descriptor_) == 0))) {
    std::ignore = ftruncate(descriptor_, committed_end_);
  }
  // Closing would not free the lock while a child of another thread has a copy of the descriptor.
  flock(descriptor_, LOCK_UN);
}

void Appender::start_replay(Address end) {
  require_known_layout(end > 0 && end <= stated_end());
  end_ = end;
}

void Appender::go_live(Address planned_end) {
  reserved_end_ = std::max(planned_end, end_);
  // Under a limit on the size of files, it grows with each commit, as far as it can.
  if (ftruncate(descriptor_, reserved_end_) != 0) {
    reserved_end_ = end_;
    lengthen();
  }
  sync();
  write(end_of_file, encoded(reserved_end_));
  for (const auto& [address, bytes] : std::exchange(replayed_, {})) {
    mend(address, bytes);
  }
  committed_end_ = end_;
  mode_ = Mode::live;
}

Address Appender::allocate(std::int64_t size) {
  const Address address = rounded_up(end_, 8);
  end_ = address + size;
  return address;
}

void Appender::put(Address address, std::string_view bytes) {
  if (mode_ == Mode::mending) {
    mend(address, bytes);
  } else if (mode_ == Mode::live) {
    write(address, bytes);
    // The disk starts on a large piece now, so that the next sync has little to wait for.
    if (std::ssize(bytes) >= 256 * page_size) {
      sync_file_range(descriptor_, address, std::ssize(bytes), SYNC_FILE_RANGE_WRITE);
    }
  }
}

Address Appender::add_node(std::string bytes) {
  if (crosses_pages(rounded_up(end_, 8), std::ssize(bytes))) {
    end_ = rounded_up(end_, page_size);
  }
  const Address address = allocate(std::ssize(bytes));
  if (mode_ == Mode::live) {
    write(address, bytes);
  } else {
    amend(address, std::move(bytes));
  }
  return address;
}

void Appender::amend(Address address, std::string bytes) {
  require_known_layout(!crosses_pages(address, std::ssize(bytes)));
  if (mode_ == Mode::mending) {
    replayed_[address] = std::move(bytes);
  } else if (mode_ == Mode::live) {
    std::erase_if(changes_, [&](const auto& change) { return change.first == address; });
    changes_.emplace_back(address, std::move(bytes));
  }
}

void Appender::note_move(Address node) {
  if (mode_ == Mode::live) {
    moves_.insert(node);
  }
}

void Appender::commit() {
  if (mode_ != Mode::live) {
    return;
  }
  if (end_ > reserved_end_) {
    lengthen();
    reserved_end_ = end_;
    write(end_of_file, encoded(end_));
  }
  committed_end_ = end_;
  for (const auto& [address, bytes] : std::exchange(changes_, {})) {
    if (moves_.erase(address) > 0) {
      sync();
      write(address, bytes);
      sync();
    } else {
      // A read can overtake a write, and must not find a count before its entry.
      write(address + 8, std::string_view(bytes).substr(8));
      write(address, std::string_view(bytes).substr(0, 8));
    }
  }
}

void Appender::mend(Address address, std::string_view bytes) const {
  std::string found(bytes.size(), '\0');
  if (pread(descriptor_, found.data(), found.size(), address) != std::ssize(found) ||
      found != bytes) {
    write(address, bytes);
  }
}

void Appender::lengthen() const {
  if (lseek(descriptor_, 0, SEEK_END) < end_ && ftruncate(descriptor_, end_) != 0) {
    throw_system_error();
  }
}

void Appender::sync() const {
  // EINVAL means a file system that cannot sync.
  if (fdatasync(descriptor_) != 0 && errno != EINVAL) {
    throw_system_error();
  }
}

void Appender::write(Address address, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), address);
    if (written < 0) {
      throw_system_error();
    }
    address += written;
    bytes.remove_prefix(written);
  }
}

}  // namespace surfheat::hdf5
