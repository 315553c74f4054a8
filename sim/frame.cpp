#include "sim/frame.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>
#include <utility>

#include "core/parallel.hpp"

namespace surfheat {
namespace {

/// `value_at(unknown, component)` for each of the user's vertices.
template <class ValueAt>
void by_vertex(const Domain& domain, int components, const ValueAt& value_at,
               std::span<double> values) {
  const auto& unknown_of = domain.clean().vertex_of;
  parallel_for(unknown_of.size(), [&](std::size_t vertex) {
    for (int component = 0; component < components; ++component) {
      values[vertex * components + component] = unknown_of[vertex] == no_index
                                                    ? std::numeric_limits<double>::quiet_NaN()
                                                    : value_at(unknown_of[vertex], component);
    }
  });
}

/// The mean through a wall of `at_site`.
std::function<double(Index)> through_layers(const Assembly& assembly,
                                            std::function<double(Index)> at_site) {
  if (!assembly.layers) {
    return at_site;
  }
  return [&layers = *assembly.layers, at_site = std::move(at_site)](Index unknown) {
    double mean = 0;
    for (int layer = 0; layer < layers.count(); ++layer) {
      mean += layers.share(layer) * at_site(layers.site(layer, unknown));
    }
    return mean;
  };
}

}  // namespace

std::vector<double> Frame::field(std::string_view name) const {
  std::vector<double> values((name == "heat_flux" ? 3 : 1) * domain_.clean().vertex_of.size());
  write_field(name, values);
  return values;
}

void Frame::write_heat_flux(std::span<double> values) const {
  const FieldView& view = fields_.front();
  const SolidModel* const solid = view.field->assembly.solid.get();
  const auto in_solid = [&](Index vertex) {
    return solid->heat_flux(solid->home_cells[vertex], view.sites, time_);
  };
  const RawVector<Vec3> flux = solid != nullptr ? tabulate(domain_.mesh().vertex_count(), in_solid)
                                                : flux_.at(time_, view.surface.listed());
  by_vertex(domain_, 3, [&](Index unknown, int axis) { return flux[unknown][axis]; }, values);
}

std::function<double(Index)> Frame::reader_of(std::string_view name) const {
  const auto owner = std::ranges::find_if(fields_, [&](const FieldView& each) {
    return !each.field->name.empty() &&
           (name == each.field->name || name.starts_with(each.field->prefix()));
  });
  const FieldView& view = owner != fields_.end() ? *owner : fields_.front();
  const Assembly& assembly = view.field->assembly;
  if (name == "temperature" || name == view.field->name) {
    return [&view](Index site) { return view.surface[site]; };
  }
  if (name == "temperature_front" || name == "temperature_back") {
    const Index first = assembly.layers && name == "temperature_back"
                            ? assembly.layers->site(assembly.layers->count() - 1, 0)
                            : 0;
    return [&view, first](Index unknown) { return view.sites[first + unknown]; };
  }
  if (name != "melt_fraction" && !view.peaks) {
    throw std::invalid_argument("the run follows no peaks");
  }
  if (name == "melt_fraction" || name == "peak_melt_fraction") {
    return through_layers(assembly, [&, is_now = name == "melt_fraction"](Index site) {
      const Index row = view.sites.row_of_unknown[site];
      const double stored = is_now ? view.sites.stored_by_row[row] : view.peaks->stored_peak(site);
      return assembly.enthalpy ? assembly.enthalpy->melt_fraction(stored, row) : 0;
    });
  }
  const std::string_view own = name.substr(view.field->prefix().size());
  const Index column =
      view.peaks->column_of(own == "peak" ? "peak_temperature" : (own == "peak_time" ? own : name));
  return [&view, column](Index site) { return view.peaks->at(column, site); };
}

void Frame::write_field(std::string_view name, std::span<double> values) const {
  if (name == "temperature") {
    const Temperatures& surface = fields_.front().surface;
    by_vertex(domain_, 1, [&](Index unknown, int /*only*/) { return surface[unknown]; }, values);
    return;
  }
  if (name == "heat_flux") {
    write_heat_flux(values);
    return;
  }
  std::function<double(Index)> read;
  if (name == "absorbed_flux" || name == "absorbed_sunlight") {
    read = [flux = absorbed_(name == "absorbed_flux" ? RadiantLoads::Light::all
                                                     : RadiantLoads::Light::sunlight)](
               Index unknown) { return flux[unknown]; };
  } else {
    read = reader_of(name);
  }
  by_vertex(domain_, 1, [&](Index unknown, int /*only*/) { return read(unknown); }, values);
}

void Frame::write_volume_field(std::string_view name, std::span<double> values) const {
  const Temperatures& sites = fields_.front().sites;
  const SolidModel& model = *fields_.front().field->assembly.solid;
  const SolidDomain& solid = model.solid;
  const Index cells = solid.cells().size();
  if (name == "temperature") {
    parallel_for(cells, [&](Index cell) { values[cell] = sites[solid.site_of(cell)]; });
  } else if (name == "heat_flux") {
    parallel_for(cells, [&](Index cell) {
      const Vec3 flux = model.heat_flux(cell, sites, time_);
      for (int axis = 0; axis < 3; ++axis) {
        values[3 * std::size_t{1} * cell + axis] = flux[axis];
      }
    });
  } else if (name == "absorbed_flux" || name == "absorbed_sunlight") {
    std::ranges::fill(values, 0);  // A solid is opaque.
  } else {
    const std::function<double(Index)> read = reader_of(name);
    parallel_for(cells, [&](Index cell) { values[cell] = read(solid.site_of(cell)); });
  }
}

}  // namespace surfheat
