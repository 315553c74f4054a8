#include <fmt/core.h>

#include "kernels/physics/basic_physics.hpp"

namespace surfheat {

void report_fault(const ValueFault& fault, const PackedValue& value, double time) {
  throw ValueOutOfRange(
      value.key,
      fmt::format("expected {}, but it is {}{}{}", value.range.description,
                  std::isnan(fault.number) ? "NaN" : fmt::format("{:g}", fault.number),
                  time > 0 ? fmt::format(" at t = {:g} s", time) : "",
                  value.uses_temperature ? fmt::format(" where T = {:g}", fault.temperature) : ""));
}

}  // namespace surfheat
