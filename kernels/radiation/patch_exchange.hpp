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

/// A PackedExchange on a processor. It gathers what the sites send out into patches, follows that
/// through its reflections, and leaves each patch's irradiation.
template <class Processor>
class PatchExchange {
 public:
  /// `absorptance` is by site, on the processor.
  PatchExchange(const PackedExchange& packed, Index sites, const double* absorptance)
      : PatchExchange(packed, sites, absorptance, exposures_by_patch(packed),
                      patches_by_group(*packed.views)) {}

  ExchangeView view() const {
    return {all_.exposures, site_starts_, irradiation_planes_, enclosure_planes_};
  }

  /// Takes up the absorptances as they are now. With `sees_sky`, it finds each patch's enclosure.
  void set_optics(bool sees_sky, double tolerance) {
    executor_.for_each(count_, functors::SetOptics{absorbing_sums_(functors::AbsorbingArea{all_}),
                                                   areas_, absorbing_, optics_});
    if (sees_sky) {
      // From the sky's side, so that it is exactly 1 where none is seen.
      radiosity_.solve(optics_, zeros_, 1, tolerance, enclosure_);
      executor_.for_each(count_, functors::TakeFromOne{enclosure_});
      fit(enclosure_, false, enclosure_planes_);
    }
  }

  /// `black` is by site, and near `base`. Only its differences from each group's mean are solved
  /// for, and what the solver leaves is shared out in the group. So at any tolerance, an enclosure
  /// at one temperature stays so, and no heat is lost. Signed values, as of a small change, get no
  /// slopes.
  void emit(const double* black, double base, bool is_signed, double tolerance) {
    const auto set_levels = [&](const double* irradiation, const double* earlier) {
      const functors::GroupBalance balance{by_group_,  optics_, absorbing_,
                                           enclosure_, sent_,   irradiation};
      executor_.for_each(count_, functors::SetGroupLevels{group_sums_(balance), earlier, levels_});
    };
    send(functors::Emitted{all_, black, base});
    set_levels(nullptr, nullptr);
    executor_.for_each(count_,
                       functors::TakeOffLevel{groups_, levels_, optics_, absorbing_, sent_});
    radiosity_.solve(optics_, sent_, 0, tolerance, irradiation_);
    set_levels(irradiation_, levels_);
    executor_.for_each(count_,
                       functors::AddLevel{groups_, levels_, base, enclosure_, irradiation_});
    fit(irradiation_, is_signed, irradiation_planes_);
  }

  /// `beam` is by exposure.
  void reflect(const double* beam, double tolerance) {
    send(functors::Reflected{all_, beam});
    radiosity_.solve(optics_, sent_, 0, tolerance, irradiation_);
    fit(irradiation_, false, irradiation_planes_);
  }

 private:
  /// Some items, by a patch that each has.
  struct Order {
    RawVector<Index> starts;
    RawVector<Index> items;

    /// `patch_of(item)` may be `no_index`.
    template <class PatchOf>
    Order(Index patches, Index count, const PatchOf& patch_of)
        : starts(filled(patches + 2, Index{0})) {
      for (Index i = 0; i < count; ++i) {
        starts[patch_of(i) + 2] += patch_of(i) != no_index ? 1 : 0;
      }
      std::partial_sum(starts.begin(), starts.end(), starts.begin());
      items.resize(starts.back());
      for (Index i = 0; i < count; ++i) {
        if (const Index patch = patch_of(i); patch != no_index) {
          items[starts[patch + 1]++] = i;
        }
      }
      starts.pop_back();
    }
  };

  static Order exposures_by_patch(const PackedExchange& packed) {
    return {packed.views->size(), count_of(packed.exposures), [&](Index i) {
              return packed.views->has_links(packed.exposures[i].patch) ? packed.exposures[i].patch
                                                                        : no_index;
            }};
  }

  static Order patches_by_group(const PatchViews& views) {
    return {views.size(), views.size(), [&](Index patch) { return views.groups[patch]; }};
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
                const Order& order, const Order& groups)
      : count_(packed.views->size()),
        all_{lists_.copy(packed.exposures), lists_.copy(order.items), absorptance},
        site_starts_(lists_.copy(starts_by_site(packed.exposures, sites))),
        areas_(lists_.copy(packed.views->areas)),
        radii_(lists_.copy(packed.views->radii)),
        neighbour_starts_(lists_.copy(packed.views->neighbour_starts)),
        neighbours_(lists_.copy(packed.views->neighbours)),
        groups_(lists_.copy(packed.views->groups)),
        by_group_(lists_.copy(groups.items)),
        group_sums_(groups.starts),
        absorbing_sums_(order.starts),
        sent_sums_(order.starts),
        radiosity_(*packed.views) {}

  template <class T>
  T* by_patch() {
    return lists_.template zeros<T>(count_);
  }

  template <class Term>
  void send(const Term& term) {
    executor_.for_each(count_, functors::SetSent{sent_sums_(term), optics_, sent_});
  }

  void fit(const double* values, bool is_signed, PatchPlane* planes) {
    executor_.for_each(count_, functors::FitPlanes{neighbour_starts_, neighbours_, radii_,
                                                   absorbing_, values, is_signed, planes});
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
  const Index* groups_;
  const Index* by_group_;
  RowSums<Processor, functors::Share> group_sums_;
  RowSums<Processor, functors::Absorbing> absorbing_sums_;
  RowSums<Processor, double> sent_sums_;
  Radiosity<Processor> radiosity_;

  functors::Absorbing* absorbing_ = by_patch<functors::Absorbing>();
  PatchOptics* optics_ = by_patch<PatchOptics>();
  const double* zeros_ = by_patch<double>();
  double* sent_ = by_patch<double>();
  double* irradiation_ = by_patch<double>();
  /// As in ExchangeView.
  double* enclosure_ = by_patch<double>();
  /// By group.
  double* levels_ = by_patch<double>();
  PatchPlane* irradiation_planes_ = by_patch<PatchPlane>();
  PatchPlane* enclosure_planes_ = by_patch<PatchPlane>();
};

}  // namespace surfheat
