#include "sim/frame.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include "core/parallel.hpp"
#include "sim/assembly/assembly.hpp"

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
  const auto in_solid = [&](Index vertex) {
    return assembly_.solid->heat_flux(assembly_.solid->home_cells[vertex], sites_, time_);
  };
  const RawVector<Vec3> flux = assembly_.solid ? tabulate(domain_.mesh().vertex_count(), in_solid)
                                               : flux_.at(time_, temperatures_.listed());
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
  if (name == "temperature_front" || name == "temperature_back") {
    const Index first = assembly_.layers && name == "temperature_back"
                            ? assembly_.layers->site(assembly_.layers->count() - 1, 0)
                            : 0;
    return by_vertex(
        domain_, 1, [&](Index unknown, int /*only*/) { return sites_[first + unknown]; },
        std::move(storage));
  }
  if (name.starts_with("absorbed_")) {
    const std::vector<double> flux = absorbed_(
        name == "absorbed_flux" ? RadiantLoads::Light::all : RadiantLoads::Light::sunlight);
    return by_vertex(
        domain_, 1, [&](Index unknown, int /*only*/) { return flux[unknown]; }, std::move(storage));
  }
  if (!peaks_) {
    throw std::invalid_argument("the run follows no peaks");
  }
  const Index column = peaks_->column_of(name);
  return by_vertex(
      domain_, 1, [&](Index unknown, int /*only*/) { return peaks_->at(column, unknown); },
      std::move(storage));
}

std::vector<double> Frame::volume_field(std::string_view name, std::vector<double> storage) const {
  const SolidDomain& solid = assembly_.solid->solid;
  const Index cells = solid.cells().size();
  storage.resize(std::size_t{name == "heat_flux" ? 3U : 1U} * cells);
  if (name == "temperature") {
    parallel_for(cells, [&](Index cell) { storage[cell] = sites_[solid.site_of(cell)]; });
  } else if (name == "heat_flux") {
    parallel_for(cells, [&](Index cell) {
      const Vec3 flux = assembly_.solid->heat_flux(cell, sites_, time_);
      for (int axis = 0; axis < 3; ++axis) {
        storage[3 * std::size_t{1} * cell + axis] = flux[axis];
      }
    });
  } else if (name.starts_with("absorbed_")) {
    std::ranges::fill(storage, 0);  // A solid is opaque.
  } else {
    const Index column = peaks_.value().column_of(name);
    parallel_for(cells,
                 [&](Index cell) { storage[cell] = peaks_->at(column, solid.site_of(cell)); });
  }
  return storage;
}

}  // namespace surfheat
