#pragma once

// The checks of a command's options. Each throws BadInput, which names the flag, and passes over an
// option that was not given.

#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "core/context.hpp"
#include "io/mesh/data_space.hpp"
#include "mesh/coordinates.hpp"
#include "sim/device_choice.hpp"

namespace surfheat {

template <class Given>
[[noreturn]] void refuse_option(std::string_view flag, std::string_view expected,
                                const Given& given) {
  throw BadInput(fmt::format("{}: expected {}, not \"{}\"", flag, expected, given));
}

/// What `parse` makes of a word, unless that is nothing.
template <class Parse>
auto parsed_option(std::string_view flag, const std::optional<std::string>& word,
                   const Parse& parse, std::string_view expected) {
  const auto parsed = word ? parse(*word) : std::nullopt;
  if (word && !parsed) {
    refuse_option(flag, expected, *word);
  }
  return parsed;
}

std::optional<LengthUnit> unit_option(const std::optional<std::string>& word);
std::optional<Space> space_option(const std::optional<std::string>& word,
                                  std::string_view flag = "--space");
std::optional<CoordinateKind> coordinates_option(const std::optional<std::string>& word);

void require_finite(std::string_view flag, std::optional<double> number);
void require_length(std::string_view flag, std::optional<double> length);

/// Nothing if the context leaves it open.
std::optional<BackendChoice> backend_of(const Context& context);

/// Where a caller says that an array lies. Throws BadInput for a GPU that cannot be used.
Processor processor_of_array(bool is_on_gpu);

/// The device of a command without a config. With "cuda", the GPU starts in the background.
class CommandDevice {
 public:
  explicit CommandDevice(std::optional<BackendChoice> choice);

  /// Waits for the device for that work. Call it once. Throws BadInput if "cuda" has no GPU.
  std::unique_ptr<Device> take(const WorkCost& work, Notices& notices);

 private:
  PendingDevice pending_;
};

}  // namespace surfheat
