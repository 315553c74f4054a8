// surfheat-bench: times surfheat beside its baselines, and checks each result against theirs.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <array>
#include <span>

#include "bench/gpu_state.hpp"
#include "bench/jobs/job_list.hpp"
#include "bench/rows.hpp"
#include "bench/solves/versions.hpp"
#include "core/call_scope.hpp"
#include "core/context.hpp"
#include "core/parallel.hpp"

namespace surfheat::bench {
namespace {

enum ExitStatus { done = 0, failed = 1, bad_input = 2 };

struct Row {
  const char* name;
  void (*run)(Workbench&);
  const char* help;
  bool uses_gpu = true;
};

constexpr std::array all_rows{
    Row{"jobs", run_jobs_row, "Whole jobs, against cuSPARSE and a fused kernel at fixed steps"},
    Row{"cardiac", run_cardiac_row, "The activation times of a wave with fibres, against TorchCor"},
    Row{"step", run_step_row, "A step, against cuSPARSE on the GPU and Eigen on the CPU"},
    Row{"solve", run_solve_row, "Mesh to final field, against CHOLMOD with BDF2"},
    Row{"steady", run_steady_row, "Mesh to steady state, against CHOLMOD"},
    Row{"columns", run_columns_row, "Many fields at once, against cuSPARSE's SpMM"},
    Row{"smooth", run_smooth_row, "All of `surfheat smooth` on two cores, against wb_command",
        false},
    Row{"nearest", run_nearest_row, "Nearest points on the surface, against VTK's locator"},
    Row{"render", run_render_row, "A 1080p picture, rays included"},
    Row{"command", run_command_row, "All of `surfheat run` on two cores, against a script", false},
    Row{"frames", run_frames_row, "All of `surfheat run`, from a 512^3 mask to 20 frames"},
    Row{"scale", run_scale_row, "Its time and memory as the mesh grows"},
    Row{"solids", run_solids_row, "Solids from masks, against TauFactor and a CuPy stencil"},
    Row{"rays", run_rays_row, "Diffuse rays, against Embree"},
    Row{"bowl", run_bowl_row, "All of `surfheat run`, for radiation in a sunlit bowl"},
    Row{"cavity", run_cavity_row, "A cavity with conduction on two cores, against CalculiX", false},
};

void add_options(CLI::App& app, Options& options) {
  std::vector<std::string> names;
  std::string footer = "Rows:";
  for (const Row& row : all_rows) {
    names.emplace_back(row.name);
    footer += fmt::format("\n  {:<9} {}", row.name, row.help);
  }
  app.footer(footer);
  app.option_defaults()->always_capture_default();
  app.add_option("rows", options.rows, "By default, all")->check(CLI::IsMember(names));
  app.add_option("--backend", options.backend, "Only this one; auto takes all that there are")
      ->check(CLI::IsMember({"auto", "cuda", "cpu"}));
  app.add_option("--threads", options.threads, "For surfheat and its baselines; by default, all")
      ->check(CLI::Range(1, 1024));
  app.add_option("--json", options.json, "Write all figures to this file");

  app.add_option(
         "--vertices", options.vertices,
         "Least sizes, such as 3e4,1e6, in place of each row's own. A mask gets finer voxels")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1e3, 2e8));
  CLI::Option* mask = app.add_option("--mask", options.mask, "An image, in place of the gyroid")
                          ->check(CLI::ExistingPath);
  app.add_option("--threshold", options.threshold, "Its voxels at or above this")->needs(mask);
  app.add_option("--period", options.period, "The gyroid's, in voxels")
      ->check(CLI::Range(8.0, 1e3))
      ->excludes(mask);
  app.add_option("--mesh", options.mesh,
                 "In step, a mesh or a run's result, in place of any other surface")
      ->check(CLI::ExistingPath);

  std::vector<std::string> jobs;
  for (const Job& job : all_jobs()) {
    jobs.push_back(job.name);
  }
  app.add_option("--jobs", options.jobs, "Only these, in the row of jobs")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(jobs));
  app.add_flag("--alone", options.alone,
               "In jobs, solve and steady, time surfheat only, unchecked");
  app.add_option("--columns", options.columns, "Fields to smooth, in place of each row's own count")
      ->check(CLI::Range(1, 100000));
  app.add_option("--ordering", options.orderings, "Those that CHOLMOD tries")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"amd", "metis", "nesdis"}));
  app.add_option("--python", options.python, "One that has bench/requirements.txt");
  app.add_option("--scratch", options.scratch, "Where runs read and write: a RAM disk")
      ->check(CLI::ExistingDirectory);
}

int run(const Options& options, const std::string& command_line) {
  const CallScope scope(options.threads.value_or(0));
  Facts facts{{"command", command_line},
              {"surfheat", std::string(version())},
              {"compiler", __VERSION__},
              {"cpu", open_cpu()->name()},
              {"threads", std::to_string(thread_count())}};
  std::vector<std::unique_ptr<Device>> devices;
  std::string why_no_gpu;
  if (options.backend != "cpu") {
    try {
      facts.emplace_back("gpu", devices.emplace_back(open_gpu())->name());
      facts.emplace_back("cuda", cuda_versions());
    } catch (const GpuUnavailable& cause) {
      if (options.backend == "cuda") {
        throw;
      }
      why_no_gpu = cause.what();
    }
  }
  if (options.backend != "cuda") {
    devices.push_back(open_cpu());
  }
  facts.emplace_back("eigen", SURFHEAT_EIGEN_VERSION);
  facts.emplace_back("cholmod", cholmod_versions());

  Workbench bench{options, devices, Surfaces(options), Report(facts, options.json)};
  for (const Row& row : all_rows) {
    if (!options.rows.empty() && std::ranges::count(options.rows, row.name) == 0) {
      continue;
    }
    bench.report.enter(row.name);
    if (row.uses_gpu && !why_no_gpu.empty()) {
      bench.report.add({.work = "cuda", .skipped = why_no_gpu});
    }
    try {
      row.run(bench);
    } catch (const std::exception& error) {
      bench.report.add({.error = error.what()});
    }
  }
  bench.report.finish();
  return bench.report.has_failed() ? failed : done;
}

int parse_and_run(int argc, char** argv) {
  restart_if_blas_is_slow(argv);
  Options options;
  CLI::App app("Times surfheat beside its baselines, and checks each result.", "surfheat-bench");
  add_options(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? done : bad_input;
  }
  return run(options, fmt::format("{}", fmt::join(std::span(argv, argc), " ")));
}

}  // namespace
}  // namespace surfheat::bench

int main(int argc, char** argv) {
  try {
    return surfheat::bench::parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return surfheat::bench::failed;
  }
}
