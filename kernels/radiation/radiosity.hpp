#pragma once

#include <stdexcept>

#include "core/call_scope.hpp"
#include "kernels/radiation/packed_radiation.hpp"
#include "kernels/radiation/row_sums.hpp"

namespace surfheat {

/// What a patch does with the radiation that falls on it.
struct PatchOptics {
  /// Its area, or the area that absorbs if that is more, as the rays' noise may make it. It then
  /// sees the `excess` of itself.
  double area;
  double excess;
  /// The root of the share that it reflects.
  double root;
};

namespace functors {

struct LinkFlow {
  using Sum = double;

  const PatchViews::Link* links;
  const double* radiosity;

  SURFHEAT_HOST_DEVICE double operator()(Index i) const {
    const PatchViews::Link link = links[i];
    return link.area * radiosity[link.patch];
  }
};

struct Summing {
  using Result = double;
  SURFHEAT_HOST_DEVICE static double merge(double a, double b) { return a + b; }
};

/// The vectors of conjugate gradients, by patch. The residual is divided by the area.
struct Reflections {
  const PatchOptics* optics;
  double* irradiation;
  double* residual;
  double* direction;
  /// The direction's own radiosity, and the irradiation from that.
  double* radiosity;
  double* gathered;
};

struct StartReflections : Summing {
  Reflections at;
  RowSumsView<double> flows;
  const double* sent;
  const double* sky_areas;
  double sky;

  SURFHEAT_HOST_DEVICE double operator()(Index patch) const {
    const PatchOptics optics = at.optics[patch];
    const double first =
        (flows[patch] + optics.excess * sent[patch] + sky * sky_areas[patch]) / optics.area;
    at.irradiation[patch] = first;
    const double residual = at.residual[patch] = optics.root * first;
    return optics.area * residual * residual;
  }
};

struct TurnDirection {
  Reflections at;
  double kept;

  SURFHEAT_HOST_DEVICE void operator()(Index patch) const {
    at.direction[patch] = at.residual[patch] + (kept > 0 ? kept * at.direction[patch] : 0);
    at.radiosity[patch] = at.optics[patch].root * at.direction[patch];
  }
};

struct MeasureDirection : Summing {
  Reflections at;
  RowSumsView<double> flows;

  SURFHEAT_HOST_DEVICE double operator()(Index patch) const {
    const PatchOptics optics = at.optics[patch];
    const double gathered = at.gathered[patch] = flows[patch] / optics.area;
    return optics.area * at.direction[patch] * (at.direction[patch] - optics.root * gathered);
  }
};

struct AddReflection : Summing {
  Reflections at;
  double step;

  SURFHEAT_HOST_DEVICE double operator()(Index patch) const {
    const PatchOptics optics = at.optics[patch];
    at.irradiation[patch] += step * at.gathered[patch];
    const double residual = at.residual[patch] -=
        step * (at.direction[patch] - optics.root * at.gathered[patch]);
    return optics.area * residual * residual;
  }
};

}  // namespace functors

/// Follows radiation through all its reflections between patches. With the links H, the areas A and
/// the reflected shares r, the irradiation G solves A G = H (r G + sent) + sky. That is symmetric
/// in sqrt(r) G, so conjugate gradients need few more iterations for a low emissivity.
template <class Processor>
class Radiosity {
 public:
  explicit Radiosity(const PatchViews& views)
      : count_(views.size()),
        links_(lists_.copy(views.links)),
        sky_areas_(lists_.copy(views.sky_areas)),
        flows_(views.link_starts),
        work_{nullptr, nullptr, vector(), vector(), vector(), vector()} {}

  /// `sent` is each patch's radiosity before any reflection, and `sky` the sky's.
  void solve(const PatchOptics* optics, const double* sent, double sky, double tolerance,
             double* irradiation) {
    constexpr int most_iterations = 5000;
    work_.optics = optics;
    work_.irradiation = irradiation;
    double size = executor_.reduce(
        count_, functors::StartReflections{
                    {}, work_, flows_(functors::LinkFlow{links_, sent}), sent, sky_areas_, sky});
    const double goal = tolerance * tolerance * size;
    double kept = 0;
    for (int iteration = 0; size > goal; ++iteration) {
      if (iteration == most_iterations) {
        throw std::runtime_error(
            "radiation is reflected without end: the faces that it reaches absorb next to nothing");
      }
      stop_if_requested();
      executor_.for_each(count_, functors::TurnDirection{work_, kept});
      const double curvature = executor_.reduce(
          count_, functors::MeasureDirection{
                      {}, work_, flows_(functors::LinkFlow{links_, work_.radiosity})});
      const double next =
          executor_.reduce(count_, functors::AddReflection{{}, work_, size / curvature});
      kept = next / size;
      size = next;
    }
  }

 private:
  double* vector() { return lists_.template zeros<double>(count_); }

  typename Processor::Executor executor_;
  ProcessorLists<typename Processor::Executor> lists_;
  Index count_;
  const PatchViews::Link* links_;
  const double* sky_areas_;
  RowSums<Processor, double> flows_;
  functors::Reflections work_;
};

}  // namespace surfheat
