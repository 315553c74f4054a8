#pragma once

#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "sim/adaptation/bubbles.hpp"
#include "sim/adaptation/error_gauge.hpp"
#include "sim/model/solver_settings.hpp"

namespace surfheat {

class StateArchive;

/// As a share of the mesh's size: no error is lessened this close to a singular point.
inline constexpr double singular_radius = 0.01;

/// How far the mesh puts a run off: as a share of the span for temperatures, and of the watts that
/// pass through for powers.
struct MeshError {
  /// What a finer mesh would lessen, and where that is greatest.
  double share = 0;
  Vec3 place;
  /// The same, close to points at which no mesh would.
  double singular_share = 0;
  Vec3 singular_place;

  /// What more layers through a shell's wall would lessen.
  double wall_share = 0;
  Vec3 wall_place;

  /// What more patches and rays would lessen, where faces exchange radiation.
  double ray_share = 0;

  double total() const { return std::max({share, singular_share, wall_share, ray_share}); }
};

/// Follows the greatest error from the mesh through a run.
class MeshErrorEstimator {
 public:
  /// The first two must outlive it.
  MeshErrorEstimator(const TriangleMesh& mesh, const ErrorModel& model,
                     std::unique_ptr<ErrorGauge> gauge, Scrutiny scrutiny);

  /// `span` is in kelvin, so far.
  void judge(const Temperatures& temperatures, double span);
  /// The same from a copy of that one field, on another thread. Most other calls wait for it.
  void judge_meanwhile(Temperatures temperatures, double span);
  /// The watts that pass through the conditions at a frame. It does not wait.
  void note_throughput(double watts) { noted_watts_ = std::max(noted_watts_, watts); }
  /// A reaction has magnified small changes by this many e-folds more. A front that runs a little
  /// too fast gains its own error about once in each. No more than `most` count in all.
  void note_growth(double folds, double most) {
    finish();
    folds_ = std::min(folds_ + folds, most);
  }

  MeshError error(double span) const;
  /// In a pilot: as `ErrorGauge::sizes_for`, to bring the error to `goal`.
  std::vector<double> edges_for(double goal, double span, double least_share) const;

  void serialize(StateArchive& archive);

 private:
  struct Worst {
    double kelvins = 0;
    Vec3 place;

    void offer(double found, const Vec3& at) { *this = found > kelvins ? Worst{found, at} : *this; }
  };

  void finish() const;
  double throughput() const { return std::max(conducted_, noted_watts_); }
  std::vector<Vec3> singular_points(const Temperatures& temperatures, double span) const;
  void set_singular_aside(const Temperatures& temperatures, double span,
                          RawVector<Bubbles::CellError>& errors);
  void record_demands(const RawVector<Bubbles::CellError>& errors, double conducted, double range);

  const TriangleMesh& mesh_;
  const ErrorModel& model_;
  std::unique_ptr<ErrorGauge> gauge_;
  Scrutiny scrutiny_;
  std::vector<Index> singular_candidates_;
  /// Of the balls around singular points.
  double radius_;

  Worst worst_;
  Worst singular_;
  /// Whether some cell could not be judged.
  bool is_blind_ = false;
  double watts_ = 0;
  double conducted_ = 0;
  double noted_watts_ = 0;
  double folds_ = 0;
  /// By site, in a pilot: the whole error if all were as coarse for their field as this one.
  std::vector<double> kelvins_at_;
  std::vector<double> watts_at_;

  RawVector<double> copy_;
  mutable std::future<void> judging_;
};

}  // namespace surfheat
