#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sim/adaptation/ray_budget.hpp"
#include "sim/adaptation/working_mesh.hpp"
#include "sim/device_choice.hpp"
#include "sim/simulation.hpp"

namespace surfheat {

/// What a run may do with the surface that it is given.
struct MeshRules {
  bool may_refine = true;
  /// Whether a wall that cannot be meant as a shell is refused.
  bool checks_model = true;
  /// Whether the surface is an earlier run's, which has passed its checks and may be refined.
  bool is_resumed = false;
  /// Through that run's wall.
  std::optional<int> wall_layers;
  /// That run's.
  std::optional<RayEffort> rays;
  /// Whether that run was complete once, and so must never start again.
  bool is_extended = false;
};

/// A simulation on a mesh that is fine enough for it. The mesh is found by pilots: runs at a loose
/// tolerance that write nothing, and whose estimates say where to refine.
class AdaptiveRun {
 public:
  /// Refines the surface where a region or a formula is too small for it, and makes the simulation.
  /// It takes no step. All must outlive it; Throws as Simulation does.
  AdaptiveRun(WorkingMesh& mesh, const Problem& problem, const SolverSettings& settings,
              const MeshRules& rules, PendingDevice& devices, Notices& notices, PhaseClock& clock);

  /// These three change with `settle`.
  const Device& device() const { return *device_; }
  Surface& surface() { return mesh_.surface(); }
  Simulation& simulation() { return *simulation_; }

  /// A resumed run must take the same.
  Scrutiny scrutiny() const { return settings_.scrutiny; }
  const RayEffort& ray_effort() const { return rays_.effort(); }
  /// Whether the mesh stays as it is, whatever the run finds.
  bool is_settled() const { return is_settled_; }
  /// Whether the mesh is so likely to change, or so small, that `settle` had better come first.
  bool wants_pilot() const;
  /// After the simulation has run: whether to `settle`, and to run again.
  bool needs_finer_mesh() const;
  /// Refines the mesh until the pilots meet the tolerance, takes the rays that they or the run have
  /// called for, and makes a new simulation.
  void settle();

  /// Makes a new simulation of another problem, with the same regions, on the mesh as it is now.
  void restate(const Problem& problem, const SolverSettings& settings);

  /// Passes on the notices of the simulation that counts, also those to come.
  void release_notices() { held_.release(); }
  /// After it has run: warns of an error above the tolerance, with its place and its cause.
  void report() const;

 private:
  /// Keeps the notices of a simulation that may yet be replaced.
  class HeldNotices final : public Notices {
   public:
    explicit HeldNotices(Notices& listener) : listener_(listener) {}

    void note(const std::string& message) override { take(false, message); }
    void warn(const std::string& message) override { take(true, message); }
    void hold_anew();
    void release();

   private:
    void take(bool is_warning, const std::string& message);

    Notices& listener_;
    bool is_holding_ = true;
    std::vector<std::pair<bool, std::string>> held_;
    std::vector<std::string> told_;
  };

  /// Of a run on the mesh as it is now, with the effort of the last.
  WorkCost likely_cost() const;
  /// Returns whether it is another than before.
  bool choose_device();
  /// On the device that will end it first.
  void make_simulation();
  void assemble_simulation();
  /// Returns whether the mesh has changed.
  bool resolve(const std::vector<Unresolved>& unresolved);
  /// As for `WorkingMesh::refine`, or for its `split`. Empty if the budget would not even halve the
  /// error.
  std::vector<double> edges_after(const Simulation& pilot);
  /// Returns whether to go on.
  bool refine_after_pilot();
  /// The same, for what the pilot found along the surface or in the cells. It resets `pilot`.
  bool refine_mesh(std::optional<Simulation>& pilot);
  /// The same, for what it found through the wall.
  bool add_wall_layers(double error);
  /// Whether what the simulation has found calls for a finer mesh, or more layers.
  bool is_mesh_too_coarse() const;
  Interior interior() const {
    return {wall_layers_, mesh_.solid(), {mesh_.scene(), device_, rays_.effort()}};
  }
  void resolve_first();
  /// Why the run may not make its mesh finer, or nothing if it may.
  std::string why_kept() const;
  bool refine(const std::vector<double>& edges);
  void free_probes();
  double vertex_budget() const;

  Problem problem_;
  SolverSettings settings_;
  PendingDevice& devices_;
  const Device* device_;
  /// What its rays will cost, if faces see each other.
  WorkCost rays_cost_;
  Notices& notices_;
  HeldNotices held_;
  PhaseClock& clock_;
  WorkingMesh& mesh_;
  bool may_refine_;
  bool is_settled_;
  int wall_layers_;
  RayBudget rays_;
  /// Whether the rays are on trial, and no pilot has judged them.
  bool doubts_rays_ = false;
  /// What ended the refinement, if the tolerance did not.
  std::string obstacle_;
  /// What the last pilot found, and for how many in a row refining has hardly helped.
  struct {
    double error = HUGE_VAL;
    Index unknowns = 0;
    int stuck_rounds = 0;
  } last_;
  std::optional<Simulation> simulation_;
};

/// "0.57%" or "110%": an estimate has no more digits.
std::string percent_text(double share);

}  // namespace surfheat
