#pragma once

#include <memory>
#include <vector>

#include "bench/options.hpp"
#include "bench/report.hpp"
#include "bench/surfaces.hpp"
#include "kernels/device.hpp"

namespace surfheat::bench {

/// What the rows share.
struct Workbench {
  const Options& options;
  /// Those that the options allow and the machine has, the GPU first. Its context exists.
  const std::vector<std::unique_ptr<Device>>& devices;
  Surfaces surfaces;
  Report report;
};

// Each row adds its results to the report, and throws if it cannot go on.

/// Whole jobs, linear and not, against fixed steps of compiled kernels.
void run_jobs_row(Workbench& bench);
/// The activation times of a wave with fibres, against cardiac_peer.py.
void run_cardiac_row(Workbench& bench);
/// A step, against cuSPARSE or Eigen.
void run_step_row(Workbench& bench);
/// From a mesh in memory to the field after some diffusion, against CHOLMOD.
void run_solve_row(Workbench& bench);
/// From a mesh in memory to a steady state, against CHOLMOD.
void run_steady_row(Workbench& bench);
/// Many fields at once, against cuSPARSE's SpMM and layered textures.
void run_columns_row(Workbench& bench);
/// All of `surfheat smooth` on two cores, against Connectome Workbench.
void run_smooth_row(Workbench& bench);
/// Nearest points on a surface, against VTK's locator.
void run_nearest_row(Workbench& bench);
/// A 1080p picture, rays included.
void run_render_row(Workbench& bench);
/// All of `surfheat run` on two cores, against scripted_route.py.
void run_command_row(Workbench& bench);
/// All of `surfheat run`, from a 512^3 mask to 20 frames.
void run_frames_row(Workbench& bench);
/// The time and the memory of `surfheat run`, as the mesh grows.
void run_scale_row(Workbench& bench);

/// Solids from masks on the GPU, against solid_peers.py.
void run_solids_row(Workbench& bench);
/// Diffuse rays, against Embree.
void run_rays_row(Workbench& bench);
/// All of `surfheat run` for a sunlit bowl.
void run_bowl_row(Workbench& bench);
/// A cavity with conduction on two cores, against CalculiX.
void run_cavity_row(Workbench& bench);

}  // namespace surfheat::bench
