#include "sim/frame.hpp"

#include <limits>
#include <stdexcept>
#include <utility>

#include "core/parallel.hpp"

namespace surfheat {
namespace {

/// `value_at(unknown, component)` for each of the user's vertices.
template <class ValueAt>
std::vector<double> by_vertex(const Domain& domain, int components, const ValueAt& value_at,
                              std::vector<double> values) {
  const auto& unknown_of = domain.clean().vertex_of;
  values.resize(unknown_of.size() * components);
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

std::vector<double> Frame::temperature(std::vector<double> storage) const {
  return by_vertex(
      domain_, 1, [&](Index unknown, int /*only*/) { return temperatures_[unknown]; },
      std::move(storage));
}

std::vector<double> Frame::heat_flux(std::vector<double> storage) const {
  const RawVector<Vec3> flux = flux_.at(time_, temperatures_.listed());
  return by_vertex(
      domain_, 3, [&](Index unknown, int axis) { return flux[unknown][axis]; }, std::move(storage));
}

std::vector<double> Frame::field(std::string_view name, std::vector<double> storage) const {
  if (name == "temperature") {
    return temperature(std::move(storage));
  }
  if (name == "heat_flux") {
    return heat_flux(std::move(storage));
  }
  if (!peaks_) {
    throw std::invalid_argument("the run follows no peaks");
  }
  const Index column = peaks_->column_of(name);
  return by_vertex(
      domain_, 1, [&](Index unknown, int /*only*/) { return peaks_->at(column, unknown); },
      std::move(storage));
}

}  // namespace surfheat
