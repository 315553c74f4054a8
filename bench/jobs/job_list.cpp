#include "bench/jobs/job_list.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "bench/jobs/fixed_steps.hpp"
#include "mesh/measures.hpp"
#include "mesh/shapes.hpp"

namespace surfheat::bench {
namespace {

/// 200 mm wide, and jittered, so that it is no regular grid to the kernels.
Specimen jittered_sheet(double vertices) {
  constexpr double side = 200;
  const int cells = static_cast<int>(std::ceil(std::sqrt(vertices)));
  TriangleMesh mesh = make_rectangle(side, side, cells, cells);
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> jitter(-0.2 * side / cells, 0.2 * side / cells);
  for (Vec3& point : mesh.points) {
    if (point.x > 0 && point.x < side && point.y > 0 && point.y < side) {
      point += Vec3{jitter(random), jitter(random), 0};
    }
  }
  return {"jittered sheet", {.mesh = std::move(mesh), .unit = LengthUnit::mm}};
}

/// A sphere with folds, whose vertices are moved at random by up to a fifth of an edge.
Specimen lumpy_ball(double vertices) {
  Specimen specimen = sphere_with_at_least(vertices);
  specimen.name = "lumpy ball";
  TriangleMesh& mesh = specimen.surface.mesh;
  const double reach = 0.2 * 380 / std::sqrt(mesh.vertex_count());
  std::mt19937_64 random(2);
  std::uniform_real_distribution<double> jitter(-reach, reach);
  for (Vec3& point : mesh.points) {
    const Vec3 on = normalized(point + Vec3{jitter(random), jitter(random), jitter(random)});
    point = (100 + 12 * std::sin(7 * on.x) * std::sin(6 * on.y + 1) * std::cos(5 * on.z)) * on;
  }
  return specimen;
}

/// A front or a pattern has a width of its own, which the edges must resolve. So at other sizes
/// these surfaces keep their edges, and their widths and their jobs' durations have this factor.
double scale_of(const Job& job, Index vertices) {
  const bool keeps_edges =
      job.surface == JobSurface::patterned_ball || job.surface == JobSurface::heart;
  return keeps_edges ? std::sqrt(vertices / 655362.0) : 1;
}

Expression formula(const std::string& text, const Scope* scope = nullptr) {
  return {text, every_variable(), scope};
}

std::vector<Species> species_of(const Job& job) {
  std::vector<Species> species;
  if (job.model == Model::gray_scott) {
    species = {{"u", Material::diffusive(1e-7)}, {"v", Material::diffusive(0.5e-7)}};
  } else {
    const Anisotropic fibres{3e-4, 0.75e-4,
                             std::array{formula("-y"), formula("x"), formula("sqrt(x^2 + y^2)/2")}};
    species = {{"v", Material::diffusive(fibres)}, {"h", Material::diffusive(1), false}};
  }
  Scope scope;
  for (int i = 0; i < 2; ++i) {
    scope.names.emplace(species[i].name,
                        std::vector{Instruction{Opcode::variable, Variable::species, 0, i}});
  }
  const auto rates =
      job.model == Model::gray_scott
          ? std::array{"0.04*(1 - u) - u*v^2", "u*v^2 - 0.1*v"}
          : std::array{"h*v^2*(1 - v)/0.3e-3 - v/5e-3", "v < 0.13 ? (1 - h)/0.12 : -h/0.15"};
  for (int i = 0; i < 2; ++i) {
    species[i].initial = {{formula(job.initial[i])}};
    species[i].rate = formula(rates[i], &scope);
    species[i].rate.key = "species." + std::to_string(i) + ".rate";
  }
  return species;
}

}  // namespace

const std::vector<Job>& all_jobs() {
  using enum JobSurface;
  const std::string spot = "20 + 900*exp(-((x - 100)^2 + (y - 100)^2)/400)";
  const std::string seeds = "sin(x/4)*sin(y/4 + 1)*sin(z/4 + 2) > 0.4";
  // Both poles are excited. The gate is shut at their middles, so that it spans its whole range.
  const std::string slope = "sqrt(x^2 + y^2)/(abs(z) + 1e-9)";
  static const std::vector<Job> jobs{
      {"sheet_laser", sheet, Model::laser, {"20"}, 5, 2},
      {"sheet_laser_k", sheet, Model::laser_with_table, {"20"}, 5, 2},
      {"brain_fisher", organ, Model::fisher, {"x > 0 ? 1 : 0"}, 100, 2},
      {"lattice_torch", lattice, Model::torch, {"20"}, 5, 2},
      {"ball_wave", lumpy_ball, Model::nagumo, {"z > 60 ? 1 : 0"}, 200, 2},
      {"ball_pattern",
       patterned_ball,
       Model::gray_scott,
       {seeds + " ? 0.5 : 1", seeds + " ? 0.25 : 0"},
       1000,
       2},
      {"heart_wave",
       heart,
       Model::mitchell_schaeffer,
       {slope + " < 0.75 ? 1 : 0", "min(1, 4*(" + slope + ")^2)"},
       0.04,
       2},
      {"sheet_weld", sheet, Model::weld, {"20"}, 5},
      {"sheet_weld_latent", sheet, Model::weld_with_latent_heat, {"20"}, 5, 0, 0, "sheet_weld"},
      {"sheet_weld_c", sheet, Model::weld_with_capacity, {"20"}, 5, 0, 0, "sheet_weld"},
      {"small_laser", small_sheet, Model::laser, {"20"}, 5, 0, 0.1},
      {"sheet_radiating", sheet, Model::radiating_sheet, {spot}, 5},
      {"sheet_hour", sheet, Model::radiating_sheet, {spot}, 3600, 0, 0.5},
      {"sheet_linear", sheet, Model::cooled_sheet, {spot}, 5},
      {"small_linear", small_sheet, Model::cooled_sheet, {spot}, 5},
      {"brain_linear", organ, Model::diffusion, {"x > 0 ? 1 : 0"}, 100},
  };
  return jobs;
}

const Job& job_named(const std::string& name) {
  return *std::ranges::find(all_jobs(), name, &Job::name);
}

Specimen surface_for(const Job& job, double vertices, Surfaces& surfaces) {
  const auto size = [&](double own) { return vertices > 0 ? vertices : own; };
  switch (job.surface) {
    case JobSurface::sheet:
      return jittered_sheet(size(1e6));
    case JobSurface::small_sheet:
      return jittered_sheet(size(1e4));
    case JobSurface::lumpy_ball:
      return lumpy_ball(size(6e5));
    case JobSurface::patterned_ball:
    case JobSurface::heart: {
      Specimen ball = lumpy_ball(size(6e5));
      const double factor = (job.surface == JobSurface::heart ? 0.3 : 1) *
                            scale_of(job, ball.surface.mesh.vertex_count());
      for (Vec3& point : ball.surface.mesh.points) {
        point = factor * point;
      }
      return ball;
    }
    default:
      break;
  }
  const bool is_organ = job.surface == JobSurface::organ;
  Specimen specimen = is_organ ? surfaces.with_at_least(size(surfaces.sizes({5e5}).front()))
                               : gyroid_with_at_least(size(1e6), 24);
  // The front starts at x = 0, and the torch runs along y = z = 50.
  const TriangleMesh& mesh = specimen.surface.mesh;
  const Bounds bounds = bounds_over(mesh.vertex_count(), [&](Index i) { return mesh.points[i]; });
  const Vec3 shift = (is_organ ? Vec3{} : Vec3{65, 50, 50}) - (bounds.min + bounds.max) / 2;
  for (Vec3& point : specimen.surface.mesh.points) {
    point += shift;
  }
  specimen.surface.unit = LengthUnit::mm;
  return specimen;
}

Problem problem_of(const Job& job, Index vertices) {
  Problem problem;
  for (int frame = 0; frame <= job_frames; ++frame) {
    problem.time.frame_times.push_back(scale_of(job, vertices) * job.end * frame / job_frames);
  }
  if (has_species(job.model)) {
    problem.has_temperature = false;
    problem.species = species_of(job);
    return problem;
  }
  problem.material = Material::diffusive(1e-6);
  problem.initial = {{formula(job.initial.front())}};
  const auto add = [&](ConditionType type, const Value& value, double ambient = 0, int sides = 1) {
    problem.conditions.push_back(
        {std::to_string(problem.conditions.size()), type, "all", value, ambient, sides});
  };
  if (job.model == Model::fisher || job.model == Model::nagumo) {
    add(ConditionType::rate,
        formula(job.model == Model::fisher ? "0.2*T*(1 - T)" : "0.5*T*(1 - T)*(T - 0.25)"));
  }
  if (job.model < Model::cooled_sheet) {
    return problem;
  }

  Value conductivity = 30;
  if (job.model == Model::laser_with_table) {
    conductivity = Table{{20, 800, 1500}, {50, 26, 33}, {}, {}, Variable::temperature};
  } else if (job.model == Model::torch) {
    conductivity = formula("15 + 0.012*T");
  }
  problem.temperature_unit = TemperatureUnit::celsius;
  problem.material = Material::wall(conductivity, 7800, 500, 0.001);
  if (job.model == Model::weld_with_latent_heat) {
    problem.material.layers.front().latent_heat = {2.7e5, 1450, 1500};
  } else if (job.model == Model::weld_with_capacity) {
    problem.material.layers.front().specific_heat = formula("450 + 0.2*(T - 20)");
  }
  add(ConditionType::convection, 10, 20, 2);
  if (job.model >= Model::radiating_sheet) {
    add(ConditionType::radiation, 0.6, 20, 2);
    // As in the baselines. Only the gyroid would see itself.
    problem.conditions.back().exchanges = job.model != Model::torch;
  }
  if (job.model >= Model::laser) {
    add(ConditionType::flux,
        formula(job.model == Model::torch
                    ? "3e6*exp(-((x - 40 - 10*t)^2 + (y - 50)^2 + (z - 50)^2)/36)"
                    : std::string(is_weld(job.model) ? "6e7" : "1.2e7") +
                          "*exp(-((x - 40 - 20*t)^2 + (y - 100)^2)/4)"));
  }
  return problem;
}

Diffusivities diffusivities_of(Model model) {
  constexpr double per_conductivity = 1e3 / sheet_capacity;
  if (model == Model::gray_scott) {
    return {0.1, 0.1, 0.5};
  }
  if (model == Model::mitchell_schaeffer) {
    // Its matrix has the fibres' diffusivities already.
    return {1, 1, 1 / 0.3e-3 + 1 / 5e-3};
  }
  if (model >= Model::laser_with_table) {
    return {per_conductivity, per_conductivity * (model == Model::torch ? 25 : 50)};
  }
  const double diffusivity = model < Model::cooled_sheet ? 1 : 30 * per_conductivity;
  return {diffusivity, diffusivity / (model == Model::weld_with_capacity ? 0.9 : 1)};
}

}  // namespace surfheat::bench
