#include "api/compare/result_pair.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/surface_values.hpp"
#include "api/options.hpp"
#include "api/result/quantity.hpp"
#include "api/result/result_data.hpp"
#include "api/result/result_placing.hpp"
#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "io/mesh/volume_geometry.hpp"
#include "io/result/result_notes.hpp"
#include "mesh/measures.hpp"

namespace surfheat {
namespace {

bool is_same_time(double p, double q) {
  return std::abs(p - q) <= 1e-9 * std::abs(p);
}

std::string describe_times(const FrameSeries& result) {
  return fmt::format("{} has {} frames to {:g} s", result.file().string(), result.times().size(),
                     result.times().back());
}

std::vector<FramePair> shared_frames(const std::vector<double>& a, const std::vector<double>& b) {
  std::vector<FramePair> frames;
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    if (is_same_time(a[i], b[j])) {
      frames.push_back({i, j++, a[i]});
      ++i;
    } else {
      ++(a[i] < b[j] ? i : j);
    }
  }
  return frames;
}

/// A single frame, as a steady state has, stands for all times.
std::vector<FramePair> pair_with_single(const FrameSeries& a, const FrameSeries& b,
                                        std::optional<double> time, Notices& notices) {
  const bool a_leads = b.times().size() == 1;
  const FrameSeries& lead = a_leads ? a : b;
  const std::size_t first = time ? lead.frame_at(time, notices) : 0;
  const std::size_t end = time ? first + 1 : lead.times().size();
  std::vector<FramePair> frames;
  for (std::size_t i = first; i < end; ++i) {
    frames.push_back({a_leads ? i : 0, a_leads ? 0 : i, lead.times()[i]});
  }
  if (a.times() != b.times()) {
    notices.warn(fmt::format("{} has one frame, so it is taken as a steady state, for all times",
                             (a_leads ? b : a).file().string()));
  }
  return frames;
}

std::vector<FramePair> pair_frames(const FrameSeries& a, const FrameSeries& b,
                                   std::optional<double> time, Notices& notices) {
  if (a.times().size() == 1 || b.times().size() == 1) {
    return pair_with_single(a, b, time, notices);
  }
  const std::string times = describe_times(a) + ", and " + describe_times(b);
  std::vector<FramePair> frames = shared_frames(a.times(), b.times());
  if (time) {
    const std::size_t chosen = a.frame_at(time, notices);
    std::erase_if(frames, [&](const FramePair& frame) { return frame.a != chosen; });
    if (frames.empty()) {
      throw BadInput(b.file(), fmt::format("has no frame at {:g} s", a.times()[chosen]));
    }
  } else if (frames.empty() || frames.back().a == 0) {
    throw BadInput("the results share no time after the start: " + times +
                   ". Run both with the same time.times");
  } else if (frames.size() < std::max(a.times().size(), b.times().size())) {
    notices.warn(
        fmt::format("only the {} times that both have are compared: {}", frames.size(), times));
  }
  return frames;
}

Surface constant_surface(const FrameSeries& result, std::optional<CoordinateKind> coordinates) {
  Surface surface = surface_without_fields(result);
  recall_placing(result, surface);
  if (is_placing_in_doubt(surface)) {
    apply_coordinates_flag(result.file(), coordinates, surface);
  }
  return surface;
}

/// Whatever the answer is for one, it is for the other, and they meet in either case.
bool share_their_doubt(const Surface& a, const Surface& b) {
  const double apart = norm(bounds_of(a.mesh).centre() - bounds_of(b.mesh).centre());
  return is_placing_in_doubt(a) && is_placing_in_doubt(b) &&
         CoordinateChange(coordinates_of(a), coordinates_of(b)).changes_nothing() &&
         apart <= norm(a.scanner_offset) / 2;
}

std::string temperature_unit_of(const Surface& surface) {
  const auto found = surface.metadata.find(temperature_unit_key);
  return found == surface.metadata.end() ? "" : found->second;
}

}  // namespace

ResultPair::ResultPair(const FrameSeries& a, const FrameSeries& b, const CompareOptions& options,
                       Notices& notices)
    : a_(a),
      b_(b),
      frames_(pair_frames(a_, b_, options.time, notices)),
      field_name_(field_to_take(a_, options.field)),
      surface_a_(constant_surface(a_, coordinates_option(options.coordinates))),
      surface_b_(constant_surface(b_, coordinates_option(options.coordinates))),
      b_to_a_(coordinates_of(surface_b_), coordinates_of(surface_a_)),
      components_(field_a(frames_.front()).components) {
  if (field_b(frames_.front()).components != components_) {
    throw BadInput(b_.file(), fmt::format("its field {} has other components than that of {}",
                                          field_name_, a_.file().string()));
  }
  align_coordinates(notices);
  align_temperatures(notices);
}

std::string ResultPair::temperature_unit() const {
  return temperature_unit_of(surface_a_);
}

DataArray ResultPair::field_a(const FramePair& frame) const {
  return read_field(a_, frame.a, field_name_, surface_a_.mesh);
}

DataArray ResultPair::field_b(const FramePair& frame) const {
  DataArray field = read_field(b_, frame.b, field_name_, surface_b_.mesh);
  turn_vectors(field, b_to_a_);
  if (offset_ != 0) {
    parallel_for(field.values.size(), [&](std::size_t i) { field.values[i] += offset_; });
  }
  return field;
}

void ResultPair::align_coordinates(Notices& notices) {
  if (surface_a_.space.has_value() != surface_b_.space.has_value()) {
    notices.warn(fmt::format("{} does not tell its space, so it is taken to be in the other's",
                             (surface_a_.space ? b_ : a_).file().string()));
  }
  if (surface_a_.space && surface_b_.space && !share_their_doubt(surface_a_, surface_b_)) {
    require_known_placing(a_.file(), surface_a_);
    require_known_placing(b_.file(), surface_b_);
  }
  if (!b_to_a_.changes_nothing()) {
    notices.note(fmt::format("{} is put into the unit and the space of {}", b_.file().string(),
                             a_.file().string()));
    std::vector<Vec3>& points = surface_b_.mesh.points;
    parallel_for(points.size(), [&](std::size_t i) { points[i] = b_to_a_.point(points[i]); });
  }
}

void ResultPair::align_temperatures(Notices& notices) {
  constexpr double zero_celsius = 273.15;
  const std::string unit_a = temperature_unit_of(surface_a_);
  const std::string unit_b = temperature_unit_of(surface_b_);
  const FieldRole role(field_name_, quantity_of(surface_a_));
  if (!role.is_level() && !role.is_threshold()) {
    return;
  }
  const std::string& named_a = role.quantity.unit;
  const std::string named_b = FieldRole(field_name_, quantity_of(surface_b_)).quantity.unit;
  if ((unit_a.empty() || unit_b.empty()) && !named_a.empty() && !named_b.empty() &&
      named_a != named_b) {
    throw BadInput(b_.file(), fmt::format("is in {:?} and the other in {:?}, which cannot be "
                                          "converted; give both runs the same output.unit",
                                          named_b, named_a));
  }
  // A difference is the same in both units.
  if (unit_a == unit_b || role.is_of_species || surface_b_.metadata.contains(difference_key)) {
    return;
  }
  if (unit_a.empty() || unit_b.empty()) {
    notices.warn(fmt::format("{} has no temperature_unit, so it is taken to be in {}, as the other",
                             (unit_a.empty() ? a_ : b_).file().string(), unit_a + unit_b));
  } else if (role.is_threshold()) {
    throw BadInput(b_.file(), fmt::format("is in {} and the other in {}, so {} means another "
                                          "temperature in each",
                                          unit_b, unit_a, field_name_));
  } else {
    offset_ = unit_a == "K" ? zero_celsius : -zero_celsius;
    notices.note(fmt::format("{} is converted from {} to {}", b_.file().string(), unit_b, unit_a));
  }
}

}  // namespace surfheat
