#include "api/options.hpp"

#include <surfheat/commands.hpp>

#include "core/errors.hpp"
#include "core/words.hpp"

namespace surfheat {
namespace {

std::optional<BackendChoice> parse_backend(std::string_view text) {
  for (const auto choice : {BackendChoice::automatic, BackendChoice::cuda, BackendChoice::cpu}) {
    if (lower_case(text) == name_of(choice)) {
      return choice;
    }
  }
  return std::nullopt;
}

template <class Step>
auto blaming_backend(const Step& step) {
  try {
    return step();
  } catch (const SettingError& error) {
    throw BadInput("--backend: " + error.cause());
  }
}

}  // namespace

bool has_cuda() {
  return built_with_cuda();
}

std::optional<LengthUnit> unit_option(const std::optional<std::string>& word) {
  return parsed_option("--unit", word, parse_length_unit, "m, cm, mm, um, nm or in");
}

std::optional<Space> space_option(const std::optional<std::string>& word, std::string_view flag) {
  return parsed_option(flag, word, parse_space, "lps or ras");
}

std::optional<CoordinateKind> coordinates_option(const std::optional<std::string>& word) {
  return parsed_option("--coordinates", word, parse_coordinate_kind, "scanner or tkr");
}

void require_finite(std::string_view flag, std::optional<double> number) {
  if (number && !std::isfinite(*number)) {
    refuse_option(flag, "a number", *number);
  }
}

void require_length(std::string_view flag, std::optional<double> length) {
  if (length && !(std::isfinite(*length) && *length > 0)) {
    refuse_option(flag, "a positive length", *length);
  }
}

std::optional<BackendChoice> backend_of(const Context& context) {
  return context.backend.empty()
             ? std::nullopt
             : parsed_option("--backend", context.backend, parse_backend, "auto, cuda or cpu");
}

Processor processor_of_array(bool is_on_gpu) {
  try {
    return is_on_gpu ? open_gpu()->processor() : Processor{};
  } catch (const GpuUnavailable& cause) {
    throw BadInput(
        fmt::format("the array lies on a GPU, but {}; copy it to the host", cause.what()));
  }
}

CommandDevice::CommandDevice(std::optional<BackendChoice> choice)
    : pending_(blaming_backend(
          [&] { return PendingDevice(choice.value_or(BackendChoice::automatic)); })) {}

std::unique_ptr<Device> CommandDevice::take(const WorkCost& work, Notices& notices) {
  pending_.expect(work);
  return blaming_backend([&] { return pending_.take(notices); });
}

}  // namespace surfheat
