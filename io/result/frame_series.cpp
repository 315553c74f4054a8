#include "io/result/frame_series.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace surfheat {

std::size_t FrameSeries::frame_at(std::optional<double> time, Notices& notices) const {
  const double wanted = time.value_or(times_.back());
  // Lets a time be typed with the six digits that are shown.
  const double slack = 1e-5 * std::abs(wanted);
  if (!std::isfinite(wanted) || wanted < times_.front() - slack || wanted > times_.back() + slack) {
    throw BadInput(file_, fmt::format("there is no frame at {:g} s: they run from {:g} to {:g} s",
                                      wanted, times_.front(), times_.back()));
  }
  const auto nearest =
      std::ranges::min_element(times_, {}, [&](double other) { return std::abs(other - wanted); });
  if (std::abs(*nearest - wanted) > slack) {
    notices.warn(
        fmt::format("no frame is at {:g} s; took the nearest, at {:g} s", wanted, *nearest));
  } else if (!time) {
    notices.note(fmt::format("took the last frame, at {:g} s", wanted));
  }
  return static_cast<std::size_t>(nearest - times_.begin());
}

void FrameSeries::require_frame(std::size_t index) const {
  if (index >= times_.size()) {
    throw BadInput(file_, fmt::format("has no frame {}, only {} frames", index, times_.size()));
  }
}

std::size_t FrameSeries::require_volume_field(std::size_t index, const std::string& name) const {
  require_frame(index);
  if (!cells()) {
    throw BadInput(file_, "is not a solid's result, so it has no interior");
  }
  const auto found = std::ranges::find(field_names_, name);
  if (found == field_names_.end()) {
    refuse_field(name);
  }
  return found - field_names_.begin();
}

void FrameSeries::refuse_field(const std::string& name) const {
  throw BadInput(file_, fmt::format("has no field \"{}\"; its fields are {}", name,
                                    fmt::join(field_names_, ", ")));
}

}  // namespace surfheat
