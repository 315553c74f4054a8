#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

namespace surfheat {

/// Something that the user gave is wrong. The message names the file or key, and the cause.
/// Any other exception means that the run itself failed.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  InputError(const std::filesystem::path& file, const std::string& cause)
      : std::runtime_error(file.string() + ": " + cause) {}
};

}  // namespace surfheat
