#pragma once

#include <algorithm>
#include <numeric>

#include "kernels/radiation/patch_functors.hpp"

namespace surfheat {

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
