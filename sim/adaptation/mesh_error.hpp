#pragma once

#include <optional>
#include <vector>

#include "sim/adaptation/bubbles.hpp"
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

  double total() const { return std::max(share, singular_share); }
};

/// Follows the greatest error from the mesh through a run.
class MeshErrorEstimator {
 public:
  /// All must outlive it.
  MeshErrorEstimator(const TriangleMesh& mesh, const ErrorModel& model,
                     const std::vector<Index>& row_of_unknown, Scrutiny scrutiny);

  /// `span` is in kelvin, so far.
  void judge(const Temperatures& temperatures, double span);
  /// The watts that pass through the conditions at a frame.
  void note_throughput(double watts) { throughput_ = std::max(throughput_, watts); }
  /// A reaction has magnified small changes by this many e-folds more. A front that runs a little
  /// too fast gains its own error about once in each.
  void note_growth(double folds) { folds_ += folds; }

  MeshError error(double span) const;
  /// In a pilot: for each unknown, the edge that would bring the error to `goal`, but no less than
  /// `least_share` of its cells' own. Infinite where those will do.
  std::vector<double> edges_for(double goal, double span, double least_share) const;

  void serialize(StateArchive& archive);

 private:
  struct Worst {
    double kelvins = 0;
    Vec3 place;

    void offer(double found, const Vec3& at) { *this = found > kelvins ? Worst{found, at} : *this; }
  };

  std::vector<float> choose_blocks(const Temperatures& temperatures) const;
  std::vector<Vec3> singular_points(const Temperatures& temperatures, double span) const;
  /// Less what roughness accounts for.
  Bubbles::CellError adjusted(Bubbles::CellError error, const Triangle& vertices,
                              double span) const;
  /// Cell i of the bubbles, and after those the model's terms.
  Triangle vertices_of(Index site) const;
  RawVector<Bubbles::CellError> errors_now(const Temperatures& temperatures, double span);
  void record_demands(const RawVector<Bubbles::CellError>& errors, double conducted, double range);

  const TriangleMesh& mesh_;
  const ErrorModel& model_;
  const std::vector<Index>& row_of_unknown_;
  Scrutiny scrutiny_;
  std::vector<Index> singular_candidates_;
  /// Of the balls around singular points.
  double radius_;
  std::vector<float> blocks_;
  std::optional<Bubbles> bubbles_;

  Worst worst_;
  Worst singular_;
  /// Whether some cell could not be judged.
  bool is_blind_ = false;
  double watts_ = 0;
  double throughput_ = 0;
  double folds_ = 0;
  /// By site, in a pilot: the whole error if all were as coarse for their field as this one.
  std::vector<double> kelvins_at_;
  std::vector<double> watts_at_;
};

}  // namespace surfheat
