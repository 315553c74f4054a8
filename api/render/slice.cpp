#include "api/render/slice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/parallel.hpp"
#include "core/words.hpp"
#include "io/text/numbers.hpp"
#include "mesh/measures.hpp"

namespace surfheat {

std::optional<SlicePlane> parse_slice(std::string_view text) {
  const std::size_t sign = text.find('=');
  const std::string name = lower_case(trimmed(text.substr(0, sign)));
  const std::optional<double> position =
      sign == std::string_view::npos ? std::nullopt : parse_number(trimmed(text.substr(sign + 1)));
  if ((name != "x" && name != "y" && name != "z") ||
      (sign != std::string_view::npos && !position)) {
    return std::nullopt;
  }
  return SlicePlane{name[0] - 'x', position};
}

Slice::Slice(const FrameSeries& result, const Surface& surface, const std::string& field,
             const SlicePlane& plane)
    : field_(result, surface, field, 0) {
  constexpr int samples_along = 800;
  const Bounds bounds = bounds_of(surface.mesh);
  const int across = plane.axis == 0 ? 1 : 0;
  const int up = plane.axis == 2 ? 1 : 2;
  view_ = {{}, {}};
  view_.right[across] = view_.up[up] = 1;
  Vec3 origin = bounds.min;
  origin[plane.axis] = plane.position.value_or(bounds.centre()[plane.axis]);
  label_ = fmt::format("{} = {:.4g} {}", "xyz"[plane.axis], origin[plane.axis],
                       name_of(surface.unit.value_or(LengthUnit::mm)));

  const double longest = std::max(bounds.size()[across], bounds.size()[up]);
  const auto samples = [&](int axis) {
    return static_cast<Index>(std::fmax(samples_along * bounds.size()[axis] / longest, 50));
  };
  const Index columns = samples(across);
  const Index rows = samples(up);
  const auto point_at = [&](Index i) {
    const Index row = i / columns;
    return origin + (i % columns + 0.5) / columns * bounds.size()[across] * view_.right +
           (row + 0.5) / rows * bounds.size()[up] * view_.up;
  };
  std::vector<SiteWeights> all(static_cast<std::size_t>(columns) * rows);
  parallel_for(count_of(all), [&](Index i) { all[i] = field_.weights_at(point_at(i)); });
  std::vector<Index> vertices(all.size(), no_index);
  for (Index i = 0; i < count_of(all); ++i) {
    if (all[i].cell == no_index) {
      continue;
    }
    vertices[i] = mesh_.vertex_count();
    mesh_.points.push_back(point_at(i));
    weights_.push_back(std::move(all[i]));
    if (i % columns > 0 && i > columns &&
        std::min({vertices[i - 1], vertices[i - columns], vertices[i - columns - 1]}) != no_index) {
      mesh_.triangles.push_back({vertices[i], vertices[i - 1], vertices[i - columns - 1]});
      mesh_.triangles.push_back({vertices[i], vertices[i - columns - 1], vertices[i - columns]});
    }
  }
  if (mesh_.triangles.empty()) {
    throw BadInput(fmt::format("--slice: the plane {} misses the solid, which spans {} to {}",
                               label_, point_text(bounds.min), point_text(bounds.max)));
  }
}

std::vector<double> Slice::values(std::size_t frame) {
  field_.read_frame(frame);
  std::vector<double> values(weights_.size());
  parallel_for(values.size(), [&](std::size_t i) { values[i] = field_.scalar_at(weights_[i]); });
  return values;
}

}  // namespace surfheat
