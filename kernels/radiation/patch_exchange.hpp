#pragma once

#include <algorithm>
#include <numeric>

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

/// By reciprocity, a patch's emission is absorbed again in the share that is its enclosure.
struct Shortfall {
  struct Result {
    double missing = 0;
    double weight = 0;
  };

  const PatchOptics* optics;
  const Absorbing* absorbing;
  const double* from_sky;
  const double* sent;
  const double* irradiation;

  SURFHEAT_HOST_DEVICE Result operator()(Index patch) const {
    const double enclosure = 1 - from_sky[patch];
    const double area = absorbing[patch].area;
    return {enclosure * optics[patch].area * sent[patch] - area * irradiation[patch],
            area * enclosure};
  }
  SURFHEAT_HOST_DEVICE static Result merge(const Result& a, const Result& b) {
    return {a.missing + b.missing, a.weight + b.weight};
  }
};

/// Fits a plane to the neighbours' values, and limits its slope as Barth and Jespersen (1989) do,
/// so that it makes no new extreme. It turns about the patch's absorbing centroid, and so adds no
/// heat.
struct FitPlanes {
  const Index* starts;
  const PatchViews::Neighbour* neighbours;
  const double* radii;
  const Absorbing* absorbing;
  /// A patch's value is its own here, which may be null, plus `base` times its enclosure.
  const double* values;
  const double* from_sky;
  double base;
  bool is_signed;
  PatchPlane* planes;

  SURFHEAT_HOST_DEVICE double value_of(Index patch) const {
    return (values != nullptr ? values[patch] : 0) + base * (1 - from_sky[patch]);
  }

  SURFHEAT_HOST_DEVICE void operator()(Index patch) const {
    const double own = value_of(patch);
    Vec3 slope;
    double rise = 0;
    double fall = 0;
    for (Index i = starts[patch]; i < starts[patch + 1] && !is_signed; ++i) {
      const double difference = value_of(neighbours[i].patch) - own;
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

/// A PackedExchange on a processor. It gathers what the sites send out into patches, follows that
/// through its reflections, and leaves each patch's irradiation.
template <class Processor>
class PatchExchange {
 public:
  /// `absorptance` is by site, on the processor.
  PatchExchange(const PackedExchange& packed, Index sites, const double* absorptance)
      : PatchExchange(packed, sites, absorptance, order_by_patch(packed)) {}

  ExchangeView view() const {
    return {all_.exposures, site_starts_, irradiation_planes_, enclosure_planes_};
  }

  /// Takes up the absorptances as they are now. With `sees_sky`, it finds each patch's enclosure.
  void set_optics(bool sees_sky, double tolerance) {
    executor_.for_each(count_, functors::SetOptics{absorbing_sums_(functors::AbsorbingArea{all_}),
                                                   areas_, absorbing_, optics_});
    if (sees_sky) {
      radiosity_.solve(optics_, zeros_, 1, tolerance, from_sky_);
      fit(nullptr, 1, false, enclosure_planes_);
    }
  }

  /// `black` is by site. Only its differences from `base` are solved for, and what the solver
  /// leaves is shared out. So at any tolerance, an enclosure at `base` stays so, and no heat is
  /// lost. Signed values, as of a small change, get no slopes.
  void emit(const double* black, double base, bool is_signed, double tolerance) {
    send(functors::Emitted{all_, black, base}, tolerance);
    const auto [missing, weight] = executor_.reduce(
        count_, functors::Shortfall{optics_, absorbing_, from_sky_, sent_, irradiation_});
    fit(irradiation_, base + (weight > 0 ? missing / weight : 0), is_signed, irradiation_planes_);
  }

  /// `beam` is by exposure.
  void reflect(const double* beam, double tolerance) {
    send(functors::Reflected{all_, beam}, tolerance);
    fit(irradiation_, 0, false, irradiation_planes_);
  }

 private:
  struct Order {
    RawVector<Index> starts;
    RawVector<Index> exposures;
  };

  static Order order_by_patch(const PackedExchange& packed) {
    const PatchViews& views = *packed.views;
    Order order{filled(views.size() + 2, Index{0}), {}};
    for (const Exposure& exposure : packed.exposures) {
      order.starts[exposure.patch + 2] += views.has_links(exposure.patch) ? 1 : 0;
    }
    std::partial_sum(order.starts.begin(), order.starts.end(), order.starts.begin());
    order.exposures.resize(order.starts.back());
    for (Index i = 0; i < count_of(packed.exposures); ++i) {
      if (const Index patch = packed.exposures[i].patch; views.has_links(patch)) {
        order.exposures[order.starts[patch + 1]++] = i;
      }
    }
    order.starts.pop_back();
    return order;
  }

  static RawVector<Index> starts_by_site(const RawVector<Exposure>& exposures, Index sites) {
    return tabulate(sites + 1, [&](Index site) {
      const auto is_before = [&](const Exposure& each) {
        return each.site != no_index && each.site < site;
      };
      return static_cast<Index>(
          std::partition_point(exposures.begin(), exposures.end(), is_before) - exposures.begin());
    });
  }

  PatchExchange(const PackedExchange& packed, Index sites, const double* absorptance,
                const Order& order)
      : count_(packed.views->size()),
        all_{lists_.copy(packed.exposures), lists_.copy(order.exposures), absorptance},
        site_starts_(lists_.copy(starts_by_site(packed.exposures, sites))),
        areas_(lists_.copy(packed.views->areas)),
        radii_(lists_.copy(packed.views->radii)),
        neighbour_starts_(lists_.copy(packed.views->neighbour_starts)),
        neighbours_(lists_.copy(packed.views->neighbours)),
        absorbing_sums_(order.starts),
        sent_sums_(order.starts),
        radiosity_(*packed.views) {}

  template <class T>
  T* by_patch() {
    return lists_.template zeros<T>(count_);
  }

  template <class Term>
  void send(const Term& term, double tolerance) {
    executor_.for_each(count_, functors::SetSent{sent_sums_(term), optics_, sent_});
    radiosity_.solve(optics_, sent_, 0, tolerance, irradiation_);
  }

  void fit(const double* values, double base, bool is_signed, PatchPlane* planes) {
    executor_.for_each(
        count_, functors::FitPlanes{neighbour_starts_, neighbours_, radii_, absorbing_, values,
                                    from_sky_, base, is_signed, planes});
  }

  typename Processor::Executor executor_;
  ProcessorLists<typename Processor::Executor> lists_;
  Index count_;
  functors::ExposuresByPatch all_;
  const Index* site_starts_;
  const double* areas_;
  const double* radii_;
  const Index* neighbour_starts_;
  const PatchViews::Neighbour* neighbours_;
  RowSums<Processor, functors::Absorbing> absorbing_sums_;
  RowSums<Processor, double> sent_sums_;
  Radiosity<Processor> radiosity_;

  functors::Absorbing* absorbing_ = by_patch<functors::Absorbing>();
  PatchOptics* optics_ = by_patch<PatchOptics>();
  const double* zeros_ = by_patch<double>();
  double* sent_ = by_patch<double>();
  double* irradiation_ = by_patch<double>();
  /// The irradiation from a sky of 1: what the patch's enclosure lacks of 1.
  double* from_sky_ = by_patch<double>();
  PatchPlane* irradiation_planes_ = by_patch<PatchPlane>();
  PatchPlane* enclosure_planes_ = by_patch<PatchPlane>();
};

}  // namespace surfheat
