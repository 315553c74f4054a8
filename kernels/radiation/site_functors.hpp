#pragma once

#include "kernels/radiation/irradiation.hpp"
#include "kernels/radiation/patch_functors.hpp"
#include "kernels/radiation/shadows.hpp"

namespace surfheat::functors {

/// One of a band's terms, on a processor, with the programs that it had before it read a column.
struct BandTerm {
  Index term;
  Index first_site;
  Index sites;
  ValueView absorptance;
  const double* absorptance_columns;
  /// It has no code for sunlight.
  ValueView ambient;
  const double* ambient_columns;
  /// Among the columns that the tiles have of it.
  Index column;
};

/// A band's lists, by site.
struct BandSites {
  const BandTerm* terms;
  const Index* term_of_site;
  const Index* rows;
  const double* weights;
  const double* areas;
  double* absorptance;
  /// T^4 in kelvin, of the site and of its ambient, and the first's slope in T.
  double* black;
  double* sky;
  double* slope;
  /// As in SiteIrradiation.
  double* irradiation;
  double* on_front;
};

struct EvaluateSites {
  using Result = ValueFault;

  BandSites sites;
  TilesView tiles;
  TimeLevelView now;
  AnyField field;
  bool linearises;

  SURFHEAT_HOST_DEVICE static double fourth_power(double kelvin) {
    return (kelvin * kelvin) * (kelvin * kelvin);
  }

  SURFHEAT_HOST_DEVICE Result operator()(Index site) const {
    const BandTerm& term = sites.terms[sites.term_of_site[site]];
    const double temperature = tiles.scale.temperature(field[sites.rows[site]]);
    Result result;
    const auto evaluate = [&](const ValueView& value, const double* columns,
                              ValueFault::Culprit which) {
      const ProgramInputs inputs{now.uniforms,
                                 columns != nullptr ? columns + (site - term.first_site) : nullptr,
                                 static_cast<std::size_t>(term.sites)};
      double number = program::evaluate(value, inputs, temperature);
      // As the tiles do, for a temperature that only the solver's error has taken out of range.
      const double within =
          std::fmin(std::fmax(temperature, tiles.lowest_given), tiles.highest_given);
      if (!value.range.holds(number) && std::fabs(within - temperature) <= now.overshoot) {
        number = program::evaluate(value, inputs, within);
      }
      if (!value.range.holds(number)) {
        result = {which, sites.term_of_site[site], number, temperature, now.time};
      }
      return number;
    };
    sites.absorptance[site] =
        evaluate(term.absorptance, term.absorptance_columns, ValueFault::value);
    if (term.ambient.length > 0) {
      const double kelvin = std::fabs(temperature + tiles.kelvin_offset);
      sites.black[site] = fourth_power(kelvin);
      sites.sky[site] = fourth_power(
          evaluate(term.ambient, term.ambient_columns, ValueFault::ambient) + tiles.kelvin_offset);
      if (linearises) {
        sites.slope[site] = 4 * kelvin * kelvin * kelvin;
      }
    }
    return result;
  }

  SURFHEAT_HOST_DEVICE static Result merge(const Result& a, const Result& b) {
    return ValueFault::first_of(a, b);
  }
};

/// Of a sun of flux 1, on each exposure.
struct FindBeam {
  const Exposure* exposures;
  const Index* starts;
  const CornerShare* corners;
  const Vec3* normals;
  Vec3 direction;
  LitShares lit;
  double* beam;

  SURFHEAT_HOST_DEVICE void operator()(Index exposure) const {
    const double sign = exposures[exposure].is_back ? -1 : 1;
    double sum = 0;
    double shares = 0;
    for (Index i = starts[exposure]; i < starts[exposure + 1]; ++i) {
      const auto [corner, share] = corners[i];
      const Vec3 normal = sign * normals[corner / 3];
      const double cosine = dot(normal, direction);
      sum += cosine > 0 ? share * cosine * lit.at(corner, normal) : 0;
      shares += share;
    }
    beam[exposure] = sum / shares;
  }
};

/// What each site takes of its patches' irradiation, and of the sky or the beam.
struct IrradiateSites {
  BandSites sites;
  ExchangeView exchange;
  /// Null but for sunlight.
  const double* beam;

  SURFHEAT_HOST_DEVICE void operator()(Index site) const {
    // Both leave out the sky, but take off what the enclosure hides of it.
    const double sky = beam != nullptr ? 0 : sites.sky[site];
    double total = 0;
    double front = 0;
    for (Index i = exchange.site_starts[site]; i < exchange.site_starts[site + 1]; ++i) {
      const Exposure exposure = exchange.exposures[i];
      const double own =
          exposure.area *
          (exchange.irradiation[exposure.patch].at(exposure) +
           (beam != nullptr ? beam[i] : -sky * exchange.enclosure[exposure.patch].at(exposure)));
      total += own;
      front += exposure.is_back ? 0 : own;
    }
    sites.irradiation[site] = total / sites.areas[site];
    sites.on_front[site] = front / sites.areas[site];
  }
};

struct WriteColumns {
  BandSites sites;
  TilesView tiles;

  SURFHEAT_HOST_DEVICE void operator()(Index site) const {
    const BandTerm& term = sites.terms[sites.term_of_site[site]];
    const Index row = sites.rows[site];
    const TileEntry* entry = tiles.entries + tiles.headers[row / tile_rows].first_entry;
    while (entry->term != term.term) {
      ++entry;
    }
    const Index block = entry->numbers + (entry->even_weight > 0 ? 0 : 1) + term.column;
    const double irradiation = sites.irradiation[site];
    tiles.numbers[std::size_t{tile_rows} * block + row % tile_rows] =
        term.ambient.length == 0
            ? irradiation
            : std::sqrt(std::sqrt(greater_of(sites.sky[site] + irradiation, 0))) -
                  tiles.kelvin_offset;
  }
};

struct ChangeEmission {
  BandSites sites;
  AnyField change;
  double* emission;

  SURFHEAT_HOST_DEVICE void operator()(Index site) const {
    emission[site] = sites.slope[site] * change[sites.rows[site]];
  }
};

/// For one term, since two may share a row.
struct AddResponse {
  BandSites sites;
  Index first_site;
  ExchangeView exchange;
  const double* capacity;
  double factor;
  AnySum rate;

  SURFHEAT_HOST_DEVICE void operator()(Index i) const {
    const Index site = first_site + i;
    double sum = 0;
    for (Index k = exchange.site_starts[site]; k < exchange.site_starts[site + 1]; ++k) {
      sum += exchange.exposures[k].area * exchange.irradiation[exchange.exposures[k].patch].value;
    }
    const Index row = sites.rows[site];
    rate.add(row, factor * sites.weights[site] * sites.absorptance[site] * sum /
                      (sites.areas[site] * capacity[row]));
  }
};

}  // namespace surfheat::functors
