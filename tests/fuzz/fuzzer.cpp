// libFuzzer's entry points. scripts/fuzz.py names the reader in SURFHEAT_FUZZ_READER, and in
// SURFHEAT_FUZZ_FILE the file that each input is saved as, whose extension picks the format.

#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include "core/errors.hpp"
#include "tests/fuzz/readers.hpp"

namespace {

std::string_view variable(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto read = surfheat::fuzz::find_reader(variable("SURFHEAT_FUZZ_READER"));
  static const std::filesystem::path file = variable("SURFHEAT_FUZZ_FILE");
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (read == nullptr || !(std::ofstream(file, std::ios::binary) << bytes << std::flush)) {
    fmt::print(stderr, "no reader, or no file to write: start the fuzzer with ./dev fuzz\n");
    std::_Exit(2);
  }
  // Any other exception ends the process, and so is a finding.
  try {
    read(file);
  } catch (const surfheat::BadInput& error) {
    if (std::string_view(error.what()).find(file.filename().string()) == std::string_view::npos) {
      fmt::print(stderr, "the refusal does not name the file: {}\n", error.what());
      std::abort();
    }
  }
  return 0;
}
