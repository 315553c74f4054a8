#pragma once

#include <optional>

#include "sim/assembly/fields.hpp"
#include "sim/peaks.hpp"
#include "sim/temperatures.hpp"

namespace surfheat {

/// The temperature or a species, on the host. It is valid until the state changes.
struct FieldView {
  const AssembledField* field = nullptr;
  Temperatures sites;
  /// The same, but for a thick wall, where it is the mean through that, and lies in `means`.
  Temperatures surface;
  RawVector<double> means;
  std::optional<Peaks> peaks;
};

}  // namespace surfheat
