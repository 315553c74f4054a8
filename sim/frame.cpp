#include "sim/frame.hpp"

#include <limits>

#include "kernels/parallel.hpp"
#include "sim/heat_flux.hpp"

namespace surfheat {
namespace {

/// `value_at(unknown, component)` for each of the user's vertices.
template <class ValueAt>
std::vector<double> by_vertex(const Domain& domain, int components, const ValueAt& value_at) {
  const std::vector<Index>& unknown_of = domain.clean().vertex_of;
  std::vector<double> values(unknown_of.size() * components);
  parallel_for(unknown_of.size(), [&](std::size_t vertex) {
    for (int component = 0; component < components; ++component) {
      values[vertex * components + component] = unknown_of[vertex] == no_index
                                                    ? std::numeric_limits<double>::quiet_NaN()
                                                    : value_at(unknown_of[vertex], component);
    }
  });
  return values;
}

}  // namespace

std::vector<double> Frame::temperature() const {
  return by_vertex(domain_, 1, [&](Index unknown, int /*only*/) { return by_unknown_[unknown]; });
}

std::vector<double> Frame::heat_flux() const {
  const std::vector<Vec3> flux = surfheat::heat_flux(domain_, materials_, time_, by_unknown_);
  return by_vertex(domain_, 3, [&](Index unknown, int axis) { return flux[unknown][axis]; });
}

}  // namespace surfheat
