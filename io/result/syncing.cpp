#include "io/result/syncing.hpp"

#include <unistd.h>

#include "io/result/result_files.hpp"
#include "io/text/checksum.hpp"
#include "io/text/writable.hpp"

namespace surfheat {

namespace fs = std::filesystem;

void sync_result(const fs::path& folder) {
  for (const auto name : {vtkhdf_file_name, xdmf_file_name, pvd_file_name, volume_file_name,
                          volume_index_name, history_file_name}) {
    sync_to_disk(folder / name);
  }
  // Each .vtp was synced before it got its name.
  if (const fs::path frames = folder / frame_file_name(0).parent_path(); is_directory(frames)) {
    sync_to_disk(frames);
  }
  sync_to_disk(folder);
}

void sync_way_to(const fs::path& folder) {
  for (fs::path path = fs::canonical(folder);
       path.has_relative_path() && access(path.c_str(), W_OK) == 0; path = path.parent_path()) {
    sync_to_disk(path);
  }
}

bool is_blank_file(const fs::path& file) {
  std::error_code ignored;
  if (!fs::is_regular_file(file, ignored)) {
    return false;
  }
  // HDF5 allows zeros before its own start, and a run syncs that start before the file has its
  // name.
  const std::string start = file.extension() == ".vtkhdf" ? "" : first_bytes(file, 512);
  return fs::is_empty(file, ignored) ||
         (!start.empty() && start.find_first_not_of('\0') == std::string::npos);
}

}  // namespace surfheat
