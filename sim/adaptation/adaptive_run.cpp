#include "sim/adaptation/adaptive_run.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/call_scope.hpp"
#include "core/errors.hpp"
#include "sim/adaptation/outlines.hpp"
#include "sim/model_checks.hpp"
#include "sim/radiation/sheets.hpp"
#include "sim/solid/cell_refinement.hpp"
#include "sim/solid/solid_assembly.hpp"
#include "sim/wall/wall_plan.hpp"

namespace surfheat {
namespace {

/// Of the tolerance: what a refinement aims at, and what a pilot must then meet. The margin is for
/// the pilot's own error in time, which is up to a tenth; a small mesh can afford more.
constexpr double aimed_share = 0.55;
double accepted_share(Index unknowns) {
  return unknowns < 20'000 ? 0.75 : 0.85;
}
constexpr int most_rounds = 16;

class PilotObserver final : public Observer {
 public:
  void on_frame(const Frame& /*frame*/) override {}
  void on_progress(double /*time*/) override { stop_if_requested(); }
};

/// The first frames, and then ever fewer.
std::vector<double> thinned(const std::vector<double>& times) {
  std::vector<double> kept;
  for (std::size_t frame = 0; frame + 1 < times.size(); frame += 1 + frame / 2) {
    kept.push_back(times[frame]);
  }
  kept.push_back(times.back());
  return kept;
}

/// With evenly spaced times from `first` on.
std::vector<double> filled_in(std::vector<double> times, double first) {
  constexpr int looks = 64;
  const double end = times.back();
  for (int look = 1; look < looks; ++look) {
    times.push_back(std::lerp(first, end, static_cast<double>(look) / looks));
  }
  std::ranges::sort(times);
  times.erase(std::unique(times.begin(), times.end(), Schedule::is_same_time), times.end());
  times.back() = end;
  return times;
}

/// A field that only settles, unlike a melt, changes ever more slowly. Peaks and measurements are
/// taken between the frames, and a front keeps the error that it gains there.
Problem pilot_of(Problem problem) {
  bool depends_on_time = false;
  for_each_value(problem, [&](const Value& value) {
    depends_on_time = depends_on_time || value.uses(Variable::time);
  });
  const bool reacts = std::ranges::any_of(problem.conditions, is_reaction) ||
                      std::ranges::any_of(problem.species, [](const Species& each) {
                        return each.follows_peaks || each.rate.uses(Variable::temperature);
                      });
  double first_look = problem.measured.empty() ? 0 : HUGE_VAL;
  for (const MeasuredCurve& curve : problem.measured) {
    first_look = std::min(first_look, curve.times.front());
  }
  std::vector<double>& times = problem.time.frame_times;
  if (!problem.time.steady && (reacts || problem.follows_peaks || !problem.measured.empty())) {
    times = filled_in(times, first_look);
  } else if (!depends_on_time && !problem.material.melts()) {
    times = thinned(times);
  }
  problem.time.step.reset();
  problem.measured.clear();
  if (problem.controls.empty()) {
    problem.probes.clear();
  }
  return problem;
}

WorkCost cost_of_rays(const WorkingMesh& mesh) {
  constexpr Index surely_on_gpu = 500'000;
  const TriangleMesh& faces = mesh.domain().mesh();
  const bool casts = mesh.scene() != nullptr && faces.triangle_count() < surely_on_gpu &&
                     !is_flat(faces) && !is_convex(faces);
  return casts ? usual_rays_cost() : WorkCost{};
}

}  // namespace

std::string percent_text(double share) {
  return share < 0.1 ? fmt::format("{:.2g}%", 100 * share) : fmt::format("{:.0f}%", 100 * share);
}

void AdaptiveRun::HeldNotices::take(bool is_warning, const std::string& message) {
  if (is_holding_) {
    held_.emplace_back(is_warning, message);
  } else if (std::ranges::count(told_, message) == 0) {
    told_.push_back(message);
    is_warning ? listener_.warn(message) : listener_.note(message);
  }
}

void AdaptiveRun::HeldNotices::hold_anew() {
  is_holding_ = true;
  held_.clear();
}

void AdaptiveRun::HeldNotices::release() {
  is_holding_ = false;
  for (const auto& [is_warning, message] : std::exchange(held_, {})) {
    take(is_warning, message);
  }
}

AdaptiveRun::AdaptiveRun(WorkingMesh& mesh, const Problem& problem, const SolverSettings& settings,
                         const MeshRules& rules, PendingDevice& devices, Notices& notices,
                         PhaseClock& clock)
    : problem_(problem),
      settings_(settings),
      devices_(devices),
      device_(&devices.wait()),
      rays_cost_(cost_of_rays(mesh)),
      notices_(notices),
      held_(notices),
      clock_(clock),
      mesh_(mesh),
      may_refine_(rules.may_refine &&
                  !(mesh.solid() != nullptr && mesh.solid()->cells().are_voxels())),
      is_settled_(!may_refine_ || problem.cell_size),
      wall_layers_(rules.wall_layers.value_or(problem.is_solid ? 1 : first_wall_layers(problem))),
      rays_(settings.mesh_tolerance, problem.time.steady, mesh.domain().mesh().triangle_count(),
            rules.rays, rules.is_extended) {
  if (!problem.species.empty()) {
    problem_.material.wall_layers = 1;
  }
  if (rules.is_resumed) {
    free_probes();
  } else if (rules.checks_model && !problem.is_solid) {
    check_shell(mesh_.domain(), problem, notices);
  }
  if (may_refine_) {
    resolve_first();
  }
  make_simulation();
  for (int round = 0; round < most_rounds && may_refine_; ++round) {
    if (!resolve(simulation_->unresolved())) {
      break;
    }
    make_simulation();
  }
  doubts_rays_ =
      !rules.is_resumed && rays_.is_on_trial() && simulation_->plan().radiation_patches > 0;
}

void AdaptiveRun::resolve_first() {
  const Problem faces = problem_.is_solid ? on_surface(problem_) : problem_;
  for (int round = 0; round < most_rounds; ++round) {
    if (!resolve(unresolved_regions(mesh_.domain(), faces, settings_.mesh_tolerance))) {
      break;
    }
  }
  for (int round = 0; round < most_rounds / 2 && problem_.is_solid && !is_settled_; ++round) {
    const std::vector<double> sizes = cells_to_resolve(*mesh_.solid(), problem_);
    if (sizes.empty() || mesh_.unknowns_added_by(sizes) > vertex_budget() / 2 ||
        !mesh_.split(sizes)) {
      break;
    }
  }
}

double AdaptiveRun::vertex_budget() const {
  if (problem_.is_solid) {
    return problem_.time.steady ? 2'000'000 : 1'000'000;
  }
  return problem_.time.steady ? 1'000'000 : 250'000;
}

WorkCost AdaptiveRun::likely_cost() const {
  const double rows = mesh_.solid() != nullptr
                          ? mesh_.solid()->cells().size()
                          : 1.0 * mesh_.domain().mesh().vertex_count() * wall_layers_;
  return run_cost(rows * problem_.field_count(), devices_.usual_effort) + rays_cost_;
}

bool AdaptiveRun::choose_device() {
  devices_.expect(likely_cost());
  const Device* const chosen = &devices_.wait();
  return std::exchange(device_, chosen) != chosen;
}

// Only an assembled run can tell its effort. One that has proved light stays on its GPU, since the
// start is paid for.
void AdaptiveRun::make_simulation() {
  clock_.enter("device");
  choose_device();
  assemble_simulation();
  devices_.usual_effort = simulation_->effort();
  if (device_->processor().is_gpu()) {
    return;
  }
  clock_.enter("device");
  if (choose_device()) {
    assemble_simulation();
  } else {
    devices_.note_on_cpu(likely_cost());
  }
}

void AdaptiveRun::assemble_simulation() {
  clock_.enter("assemble");
  held_.hold_anew();
  simulation_.reset();
  try {
    simulation_.emplace(mesh_.domain(), problem_, settings_, *device_, held_, clock_, interior());
  } catch (const GpuOutOfMemory&) {
    if (!devices_.give_up_gpu("the GPU has too little free memory")) {
      throw;
    }
    choose_device();
    assemble_simulation();
  } catch (const SettingError& error) {
    if (error.key() != "time.step" || !mesh_.is_refined()) {
      throw;
    }
    throw SettingError(error.key(), error.cause() +
                                        ". The mesh was refined to solver.mesh_tolerance; "
                                        "geometry.refine = false keeps it as it is given");
  }
}

void AdaptiveRun::free_probes() {
  for (Probe& probe : problem_.probes) {
    probe.max_distance = HUGE_VAL;
  }
}

// How far a probe may be from the surface goes by the triangles that the user gave.
bool AdaptiveRun::refine(const std::vector<double>& edges) {
  if (!mesh_.is_refined() && !problem_.is_solid) {
    locate_probes(problem_.probes, mesh_.domain().mesh(), nullptr, *device_);
    free_probes();
  }
  return mesh_.refine(edges);
}

bool AdaptiveRun::resolve(const std::vector<Unresolved>& unresolved) {
  const std::vector<double> edges = edges_to_resolve(mesh_.domain().mesh(), unresolved);
  if (edges.empty()) {
    return false;
  }
  clock_.enter("refine");
  // The rest of the budget is for where the error proves to be.
  if (mesh_.vertices_added_by(edges) > vertex_budget() / 2) {
    return false;
  }
  const bool had_simulation = simulation_.has_value();
  simulation_.reset();
  const bool has_changed = refine(edges);
  if (had_simulation && !has_changed) {
    make_simulation();
  }
  return has_changed;
}

bool AdaptiveRun::wants_pilot() const {
  constexpr Index small_mesh = 1000;
  return doubts_rays_ ||
         (!is_settled_ && (mesh_.is_refined() || simulation_->plan().unknowns < small_mesh));
}

bool AdaptiveRun::is_mesh_too_coarse() const {
  const MeshError& error = simulation_->totals().mesh_error;
  return !is_settled_ &&
         std::max(error.share, problem_.material.wall_layers ? 0 : error.wall_share) >
             settings_.mesh_tolerance;
}

// A trial that its pilot has passed is held only to the tolerance itself.
bool AdaptiveRun::needs_finer_mesh() const {
  const double of_rays = simulation_->totals().mesh_error.ray_share;
  return is_mesh_too_coarse() || (of_rays > settings_.mesh_tolerance && rays_.falls_short(of_rays));
}

std::vector<double> AdaptiveRun::edges_after(const Simulation& pilot) {
  // An estimate from too coarse a mesh is rough, so no edge is shortened by much at once.
  const double least_share = pilot.plan().unknowns < 2000 ? 0.15 : 0.25;
  const auto added_by = [&](const std::vector<double>& sizes) {
    return problem_.is_solid ? mesh_.unknowns_added_by(sizes) : mesh_.vertices_added_by(sizes);
  };
  double goal = aimed_share * settings_.mesh_tolerance;
  std::vector<double> edges = pilot.edges_for(goal, least_share);
  double added = added_by(edges);
  // A few places that are still off get a margin, which costs less than another pilot would.
  const double so_far = problem_.is_solid
                            ? added_by(std::vector(edges.size(), HUGE_VAL))
                            : mesh_.surface().mesh.vertex_count() - mesh_.given_vertices();
  if (added - so_far < 0.05 * pilot.plan().unknowns / wall_layers_) {
    edges = pilot.edges_for(0.6 * goal, 0.15);
    added = added_by(edges);
  }
  while (added > vertex_budget()) {
    obstacle_ = fmt::format("refinement may add {:.0f} {}, which is not enough", vertex_budget(),
                            problem_.is_solid ? "cells and vertices" : "vertices");
    goal *= 1.25;
    if (goal > 0.5 * pilot.totals().mesh_error.share) {
      return {};
    }
    edges = pilot.edges_for(goal, least_share);
    added = added_by(edges);
  }
  return edges;
}

bool AdaptiveRun::refine_after_pilot() {
  const double tolerance = settings_.mesh_tolerance;
  const Problem problem = pilot_of(problem_);
  // A moving load need not keep its shape as well as in the run itself.
  const SolverSettings settings{.tolerance = std::clamp(tolerance / 10, 1e-6, 1e-3),
                                .mesh_tolerance = 4 * tolerance,
                                .scrutiny = Scrutiny::pilot};
  // A small mesh gains nothing from a GPU, and so is refined alike with and without one.
  constexpr Index most_on_cpu = 50'000;
  const std::unique_ptr<Device> cpu =
      mesh_.domain().mesh().vertex_count() * wall_layers_ +
                  (problem_.is_solid ? mesh_.solid()->cells().size() : 0) <
              most_on_cpu
          ? open_cpu()
          : nullptr;
  if (!cpu) {
    choose_device();
  }
  Notices unheard;
  PhaseClock untimed;
  std::optional<Simulation> pilot;
  try {
    PilotObserver observer;
    const auto make_pilot = [&] {
      pilot.emplace(mesh_.domain(), problem, settings, cpu ? *cpu : *device_, unheard, untimed,
                    interior());
    };
    make_pilot();
    // More rays come with smaller patches, which the mesh must then follow.
    for (int round = 0; round < most_rounds && !is_settled_ && !rays_.effort().focus.empty();
         ++round) {
      const std::vector<Unresolved> unresolved = pilot->unresolved();
      pilot.reset();
      const bool has_changed = resolve(unresolved);
      make_pilot();
      if (!has_changed) {
        break;
      }
    }
    pilot->run(observer);
  } catch (const std::runtime_error& failure) {
    obstacle_ = fmt::format("a trial on it failed: {}", failure.what());
    return false;  // If the run itself fails too, it leaves a result that shows where.
  }
  const MeshError error = pilot->totals().mesh_error;
  // Rays come first where their noise is what the mesh would follow.
  if (error.ray_share > std::max(error.share / 2, tolerance / 2) && error.share > tolerance / 2 &&
      !is_settled_ && rays_.answer(*pilot, mesh_.scene())) {
    last_ = {};
    return true;
  }
  if (!is_settled_ && (refine_mesh(pilot) || add_wall_layers(error.wall_share))) {
    return true;
  }
  // The run itself checks these, unless the mesh must follow them first. A pilot that is gone has
  // been on a mesh that could not be refined.
  return pilot && rays_.answer(*pilot, mesh_.scene()) && !is_settled_ &&
         !rays_.effort().focus.empty();
}

bool AdaptiveRun::add_wall_layers(double error) {
  const double tolerance = settings_.mesh_tolerance;
  if (problem_.material.wall_layers || wall_layers_ >= most_wall_layers ||
      error <= (wall_layers_ == 1 ? 0.9 : 0.85) * tolerance) {
    return false;
  }
  const double factor = std::min(std::sqrt(error / (aimed_share * tolerance)), 3.0);
  wall_layers_ = wall_layers_ == 1
                     ? fewest_wall_layers
                     : std::min(1 + static_cast<int>(std::ceil(factor * (wall_layers_ - 1))),
                                most_wall_layers);
  last_ = {};
  return true;
}

bool AdaptiveRun::refine_mesh(std::optional<Simulation>& pilot) {
  const double tolerance = settings_.mesh_tolerance;
  const double error = pilot->totals().mesh_error.share;
  const Index unknowns = pilot->plan().unknowns;
  if (error <= (mesh_.is_refined() ? accepted_share(unknowns) : 1) * tolerance) {
    return false;
  }
  // A thin layer's error stays too until it is resolved, but its vertices multiply meanwhile.
  const bool is_stuck = error > 0.8 * last_.error && unknowns - last_.unknowns < unknowns / 5;
  last_ = {error, unknowns, is_stuck ? last_.stuck_rounds + 1 : 0};
  if (last_.stuck_rounds >= (error <= 0.98 * tolerance ? 1 : 3)) {
    obstacle_ = "the error there does not fall, so the field is singular";
    return false;
  }

  const std::vector<double> edges = edges_after(*pilot);
  if (edges.empty()) {
    return false;
  }
  pilot.reset();
  if (!(problem_.is_solid ? mesh_.split(edges) : refine(edges))) {
    obstacle_ = fmt::format(
        "edges there are down to {:g} of the mesh's size, so the field is singular", shortest_edge);
    return false;
  }
  return obstacle_.empty();
}

void AdaptiveRun::settle() {
  clock_.enter("refine");
  if (needs_finer_mesh() && !is_mesh_too_coarse()) {
    rays_.answer(*simulation_, mesh_.scene());
    make_simulation();
    return;
  }
  simulation_.reset();
  const Index given = mesh_.given_vertices();
  const int given_layers = wall_layers_;
  for (int round = 1; refine_after_pilot(); ++round) {
    if (round == most_rounds) {
      obstacle_ = fmt::format("{} rounds of refinement were not enough", most_rounds);
      break;
    }
  }
  is_settled_ = true;
  doubts_rays_ = false;
  settings_.scrutiny = Scrutiny::whole_mesh;
  if (mesh_.is_refined() && !problem_.is_solid) {
    notices_.note(
        fmt::format("refined the mesh from {} to {} vertices, for solver.mesh_tolerance = {:g}; "
                    "geometry.refine = false keeps it as it is given",
                    given, surface().mesh.vertex_count(), settings_.mesh_tolerance));
  }
  make_simulation();
  if (given_layers == 1 && wall_layers_ > 1) {
    notices_.note(
        fmt::format("the wall is too thick for one temperature, so it has {} layers, and a "
                    "condition that names "
                    "no side is on its front; material.layers = 1 keeps it thin",
                    wall_layers_));
  }
}

void AdaptiveRun::restate(const Problem& problem, const SolverSettings& settings) {
  simulation_.reset();
  problem_ = problem;
  if (mesh_.is_refined()) {
    free_probes();
  }
  const Scrutiny scrutiny = settings_.scrutiny;
  settings_ = settings;
  settings_.scrutiny = scrutiny;
  is_settled_ = true;
  make_simulation();
}

std::string AdaptiveRun::why_kept() const {
  if (problem_.is_solid && mesh_.solid()->cells().are_voxels()) {
    return "its cells are the mask's voxels; geometry.cell_size gives smaller ones";
  }
  return problem_.cell_size ? "geometry.cell_size sets its cells"
         : !may_refine_     ? "the mesh is kept as it is"
                            : "";
}

void AdaptiveRun::report() const {
  const MeshError& error = simulation_->totals().mesh_error;
  const double tolerance = settings_.mesh_tolerance;
  if (error.share > tolerance) {
    const std::string cause = !why_kept().empty() ? why_kept()
                              : obstacle_.empty() ? "the trial runs found less"
                                                  : obstacle_;
    notices_.warn(
        fmt::format("the mesh is too coarse: it puts the result off by about {}, most near {}, and "
                    "solver.mesh_tolerance is {:g}%. It is no finer because {}",
                    percent_text(error.share), point_text(error.place), 100 * tolerance, cause));
  }
  if (error.wall_share > tolerance) {
    notices_.warn(fmt::format(
        "the wall has too few layers: with {}, it puts the result off by about {}, most near {}, "
        "and solver.mesh_tolerance is {:g}%. {}",
        wall_layers_, percent_text(error.wall_share), point_text(error.wall_place), 100 * tolerance,
        problem_.species.empty() ? "material.layers sets their number"
                                 : "With species, model it as a solid"));
  }
  if (error.ray_share > tolerance) {
    notices_.warn(
        fmt::format("the exchange of radiation is too coarse: with {} patches and {} rays, it puts "
                    "the result off by about {}, and solver.mesh_tolerance is {:g}%",
                    simulation_->plan().radiation_patches, simulation_->plan().rays,
                    percent_text(error.ray_share), 100 * tolerance));
  }
  if (error.singular_share > tolerance) {
    notices_.warn(fmt::format(
        "the field is singular near {}, where a fixed temperature jumps or holds a single point. "
        "Within {:.3g} {} of there it is off by about {} on any mesh, and the watts through "
        "those conditions have no limit. Leave a gap between them, or give the point an area",
        point_text(error.singular_place),
        singular_radius * norm(bounds_of(mesh_.domain().mesh()).size()),
        name_of(mesh_.domain().surface().unit.value()), percent_text(error.singular_share)));
  }
}

}  // namespace surfheat
