#include "kernels/physics/basic_physics.hpp"

#include <fmt/core.h>

namespace surfheat {

void report_fault(const ValueFault& fault, const PackedValue& value) {
  if (fault.culprit == ValueFault::none) {
    return;
  }
  throw ValueOutOfRange(
      value.key, fmt::format("expected {}, but it is {}{}{}", value.range.description,
                             std::isnan(fault.number) ? "NaN" : fmt::format("{:g}", fault.number),
                             fault.time > 0 ? fmt::format(" at t = {:g} s", fault.time) : "",
                             value.uses_temperature
                                 ? fmt::format(" where {} = {:g}", value.symbol, fault.temperature)
                                 : ""));
}

}  // namespace surfheat
