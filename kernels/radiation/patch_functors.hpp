#pragma once

#include "kernels/radiation/radiosity.hpp"

namespace surfheat {

/// Irradiation across a patch, as a plane.
struct PatchPlane {
  /// At the centroid.
  double value;
  Vec3 slope;

  SURFHEAT_HOST_DEVICE double at(const Exposure& exposure) const {
    return value + dot(slope, rays::widened(exposure.offset));
  }
};

/// What a PatchExchange has found, for the sites to take their shares of.
struct ExchangeView {
  const Exposure* exposures;
  /// The first exposure of each site, and then the end.
  const Index* site_starts;
  /// By patch: what falls on it from other faces, and what would if all sent out 1 and the sky 0.
  const PatchPlane* irradiation;
  const PatchPlane* enclosure;
};

namespace functors {

/// Over a patch's exposures.
struct Absorbing {
  double area = 0;
  Vec3 moment;

  SURFHEAT_HOST_DEVICE Absorbing& operator+=(const Absorbing& other) {
    area += other.area;
    moment += other.moment;
    return *this;
  }
};

/// The exposures of the patches that have links, by patch.
struct ExposuresByPatch {
  const Exposure* exposures;
  const Index* order;
  /// By site.
  const double* absorptance;

  SURFHEAT_HOST_DEVICE double absorptance_of(const Exposure& exposure) const {
    return exposure.site == no_index ? 0 : absorptance[exposure.site];
  }
};

struct AbsorbingArea {
  using Sum = Absorbing;

  ExposuresByPatch all;

  SURFHEAT_HOST_DEVICE Absorbing operator()(Index i) const {
    const Exposure exposure = all.exposures[all.order[i]];
    const double area = exposure.area * all.absorptance_of(exposure);
    return {area, area * rays::widened(exposure.offset)};
  }
};

struct Emitted {
  using Sum = double;

  ExposuresByPatch all;
  /// By site: what a black face would emit.
  const double* black;
  double base;

  SURFHEAT_HOST_DEVICE double operator()(Index i) const {
    const Exposure exposure = all.exposures[all.order[i]];
    return exposure.area * all.absorptance[exposure.site] * (black[exposure.site] - base);
  }
};

struct Reflected {
  using Sum = double;

  ExposuresByPatch all;
  /// By exposure.
  const double* beam;

  SURFHEAT_HOST_DEVICE double operator()(Index i) const {
    const Exposure exposure = all.exposures[all.order[i]];
    return exposure.area * (1 - all.absorptance_of(exposure)) * beam[all.order[i]];
  }
};

struct SetOptics {
  RowSumsView<Absorbing> sums;
  const double* areas;
  Absorbing* absorbing;
  PatchOptics* optics;

  SURFHEAT_HOST_DEVICE void operator()(Index patch) const {
    const Absorbing own = absorbing[patch] = sums[patch];
    const double area = greater_of(areas[patch], own.area);
    optics[patch] = {area, area - areas[patch], std::sqrt(1 - own.area / area)};
  }
};

struct SetSent {
  RowSumsView<double> sums;
  const PatchOptics* optics;
  double* sent;

  SURFHEAT_HOST_DEVICE void operator()(Index patch) const {
    sent[patch] = sums[patch] / optics[patch].area;
  }
};

/// A sum, and the weight that it is to be shared out by.
struct Share {
  double sum = 0;
  double weight = 0;

  SURFHEAT_HOST_DEVICE Share& operator+=(const Share& other) {
    sum += other.sum;
    weight += other.weight;
    return *this;
  }
};

/// What the patches of a group emit, over the area that does; or with `irradiation`, what they fail
/// to absorb of it. By reciprocity, that should be the share that is each emitter's enclosure.
struct GroupBalance {
  using Sum = Share;

  /// The patches, by group.
  const Index* order;
  const PatchOptics* optics;
  const Absorbing* absorbing;
  const double* enclosure;
  const double* sent;
  const double* irradiation;

  SURFHEAT_HOST_DEVICE Share operator()(Index i) const {
    const Index patch = order[i];
    const double emitted = optics[patch].area * sent[patch];
    const double area = absorbing[patch].area;
    if (irradiation == nullptr) {
      return {emitted, area};
    }
    return {enclosure[patch] * emitted - area * irradiation[patch], area * enclosure[patch]};
  }
};

struct SetGroupLevels {
  RowSumsView<Share> sums;
  /// Null for zeros. It may be `levels`.
  const double* earlier;
  double* levels;

  SURFHEAT_HOST_DEVICE void operator()(Index group) const {
    const Share share = sums[group];
    levels[group] = (earlier != nullptr ? earlier[group] : 0) +
                    (share.weight > 0 ? share.sum / share.weight : 0);
  }
};

struct TakeOffLevel {
  const Index* groups;
  const double* levels;
  const PatchOptics* optics;
  const Absorbing* absorbing;
  double* sent;

  SURFHEAT_HOST_DEVICE void operator()(Index patch) const {
    sent[patch] -= levels[groups[patch]] * absorbing[patch].area / optics[patch].area;
  }
};

struct AddLevel {
  const Index* groups;
  const double* levels;
  double base;
  const double* enclosure;
  double* irradiation;

  SURFHEAT_HOST_DEVICE void operator()(Index patch) const {
    irradiation[patch] += (base + levels[groups[patch]]) * enclosure[patch];
  }
};

struct TakeFromOne {
  double* values;

  SURFHEAT_HOST_DEVICE void operator()(Index patch) const { values[patch] = 1 - values[patch]; }
};

/// Fits a plane to the neighbours' values, and limits its slope as Barth and Jespersen (1989) do,
/// so that it makes no new extreme. It turns about the patch's absorbing centroid, and so adds no
/// heat.
struct FitPlanes {
  const Index* starts;
  const PatchViews::Neighbour* neighbours;
  const double* radii;
  const Absorbing* absorbing;
  const double* values;
  bool is_signed;
  PatchPlane* planes;

  SURFHEAT_HOST_DEVICE void operator()(Index patch) const {
    const double own = values[patch];
    Vec3 slope;
    double rise = 0;
    double fall = 0;
    for (Index i = starts[patch]; i < starts[patch + 1] && !is_signed; ++i) {
      const double difference = values[neighbours[i].patch] - own;
      slope += difference * rays::widened(neighbours[i].slope);
      rise = greater_of(rise, difference);
      fall = greater_of(fall, -difference);
    }
    double share = 1;
    const auto limit = [&](double change, double room) {
      share = share * change > room ? room / change : share;
    };
    limit(norm(slope) * radii[patch], greater_of(own, 0));
    for (Index i = starts[patch]; i < starts[patch + 1]; ++i) {
      const double change = dot(slope, rays::widened(neighbours[i].border));
      limit(std::fabs(change), change > 0 ? rise : fall);
    }
    const Absorbing around = absorbing[patch];
    planes[patch] = {own - (around.area > 0 ? share * dot(slope, around.moment) / around.area : 0),
                     share * slope};
  }
};

}  // namespace functors

}  // namespace surfheat
