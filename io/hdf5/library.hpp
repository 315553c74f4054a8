#pragma once

// Opens files with HDF5's C++ API. They take no lock, so that what a run is writing can be read.
// HDF5 trusts the addresses and sizes in a file, so a corrupt one can crash it or make it loop.
// Hence all use of it is either `read_in_child`, or a Turn for a file that this process is making.

#include <H5Cpp.h>

#include <filesystem>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "io/hdf5/error.hpp"
#include "io/text/isolated_values.hpp"

namespace surfheat::hdf5 {

/// While it lives, no other thread of ours uses the library, which need not be built for threads,
/// and the library prints nothing. Every H5 object must end before it does.
class Turn {
 public:
  Turn();
  ~Turn();
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;

 private:
  std::scoped_lock<std::mutex> lock_;
  H5E_auto2_t hosts_handler_ = nullptr;
  void* hosts_data_ = nullptr;
};

/// Of this thread's last failure. An H5::Exception names only the function that failed.
std::string last_cause();

/// Returns what `work` does, and turns an H5::Exception into an Error.
template <class Work>
auto with_causes(const Work& work) {
  try {
    return work();
  } catch (const H5::Exception&) {
    throw Error(last_cause());
  }
}

/// For the calls that the C++ API lacks.
template <class Status>
Status checked(Status status) {
  return status >= 0 ? status : throw Error(last_cause());
}

/// With `may_be_short`, what is missing at its end reads as zeros.
H5::H5File open_file(const std::filesystem::path& path, bool may_be_short = false);

/// For `read_in_child`.
void ask_child(const std::filesystem::path& file, std::string_view refusal,
               const std::function<void(const IsolatedChild&)>& send,
               const std::function<void(IsolatedParts)>& take);

/// Returns what `read` does in a child process, whose CPU time is limited in proportion to what it
/// reads. Any failure is a BadInput that names `file`, with `refusal` before an Error's cause.
template <class Read>
auto read_in_child(const std::filesystem::path& file, std::string_view refusal, const Read& read) {
  decltype(read()) answer{};
  ask_child(
      file, refusal,
      [&](const IsolatedChild& child) {
        answer = read();
        send_whole(child, answer);
      },
      [&](IsolatedParts parts) { take_whole(parts, answer); });
  return answer;
}

/// Takes a Turn, has `fill` write a new file, and closes it.
void write_file(const std::filesystem::path& path,
                const std::function<void(const H5::Group& root)>& fill);

}  // namespace surfheat::hdf5
