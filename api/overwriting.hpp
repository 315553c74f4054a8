#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/config/config.hpp"

// What a command may write over. Every command asks here before it writes. Each function changes
// nothing, and throws BadInput with what would be lost.

namespace surfheat {

using Paths = std::vector<std::filesystem::path>;

/// What each file is to the command, for messages: "the input geometry.file".
using InputRoles = std::map<std::filesystem::path, std::string>;

/// For a command that replaces a result: none of its files may be one of `inputs`, or an input of a
/// result among them.
void require_inputs_kept(const Paths& replaced, const InputRoles& inputs);

/// The same for a command that writes single files. They may not hold an input's detached data, nor
/// be files of a result. An input may be empty.
void require_free_outputs(const Paths& outputs, const Paths& inputs);

/// What a folder holds.
struct StoredResult {
  enum class Status { none, unfinished, failed, complete };

  Status status = Status::none;
  /// Empty if it is the config's own, or does not tell. Else "b/config.toml", or the like.
  std::string other_owner;
};

StoredResult stored_result(const std::filesystem::path& folder, const Config& config);

/// The result of another config is replaced only in a folder that the user has named.
void require_own_result(const std::filesystem::path& folder, const StoredResult& stored,
                        const Config& config);

/// `work` is "run" or "sweep".
[[noreturn]] void refuse_unfinished(const std::filesystem::path& folder, std::string_view work);

/// A comparison replaces only an earlier comparison.
void require_no_simulation(const std::filesystem::path& folder);

}  // namespace surfheat
