#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <surfheat/surfheat.hpp>

#include "bench/commands/process.hpp"
#include "bench/commands/surfheat_run.hpp"
#include "bench/rows.hpp"
#include "bench/stopwatch.hpp"
#include "core/parallel.hpp"
#include "io/text/files.hpp"

namespace surfheat::bench {
namespace {

/// From the mask's file to the fields in memory, as the peers are timed. It also gives `answer`.
Timing time_in_memory(const ScratchFolder& folder, const std::string& column, double& answer) {
  Context context;
  context.backend = "cuda";
  context.threads = thread_count();
  const Stopwatch stopwatch;
  const surfheat::Result result = run(Case::from_file(folder / "run.toml"), {}, context);
  Timing timing{"surfheat, in memory", stopwatch.seconds()};
  const auto summary = nlohmann::ordered_json::parse(result.summary());
  for (const auto& phase : summary.at("seconds").items()) {
    if (phase.key() != "total") {
      timing.phases.emplace_back(phase.key(), phase.value());
    }
  }
  const std::vector<std::string> columns = result.history_columns();
  const Array history = result.history();
  answer = history[history.size() - (columns.end() - std::ranges::find(columns, column))];
  return timing;
}

/// The script writes the mask and run.toml, and its own answer to one column of the history.
Result compare_solid(const std::string& job, int size, double context_bytes, const Options& options,
                     const ScratchFolder& folder) {
  run_process({.words = {options.python, beside_this_program("solid_peers.py"), job,
                         std::to_string(size), folder / ""},
               .log = folder / "peer.log"});
  const auto peer = nlohmann::json::parse(read_bytes(folder / "peer.json"));
  RunCost ours = run_written_config({.backend = "cuda"}, folder);
  const double cells =
      nlohmann::json::parse(read_bytes(folder / "result/summary.json")).at("cells");
  ours.timing.figures.insert(ours.timing.figures.end(),
                             {{"cells", cells},
                              {"ns a cell", 1e9 * ours.timing.seconds / cells},
                              {"host bytes a cell", ours.peak_host_bytes / cells}});
  double answer = 0;
  std::vector<Timing> rounds(3);
  std::ranges::generate(rounds, [&] { return time_in_memory(folder, peer.at("column"), answer); });
  const Timing in_memory = median_of(rounds);
  const double difference = answer - peer.at("answer").get<double>();
  const Timing theirs{peer.at("name"), peer.at("seconds")};
  return {.work = job,
          .surface = fmt::format("{}^3 voxels", size),
          .vertices = ours.vertices,
          .timings = {theirs, in_memory, ours.timing},
          .targets = {Bound::at_least("speed-up", theirs.seconds / in_memory.seconds, 3),
                      Bound::at_most("bytes a cell on the GPU",
                                     (ours.peak_gpu_bytes - context_bytes) / cells, 200)},
          .checks = {Bound::at_most("difference of the answers",
                                    std::abs(difference) / peer.at("scale").get<double>(),
                                    peer.at("tolerance"))}};
}

}  // namespace

void run_solids_row(Workbench& bench) {
  if (bench.devices.empty() || bench.devices.front()->kind() != "cuda") {
    return;
  }
  const Options& options = bench.options;
  const ScratchFolder folder(options.scratch);
  try {
    run_process({.words = {options.python, beside_this_program("solid_peers.py"), "head", "32",
                           folder / ""},
                 .log = folder / "peer.log"});
  } catch (const std::runtime_error& error) {
    bench.report.add(
        {.skipped = fmt::format("{}; --python names one with CuPy and TauFactor", error.what())});
    return;
  }
  const double context_bytes = run_written_config({.backend = "cuda"}, folder).peak_gpu_bytes;
  for (const auto& [job, size] : {std::pair("head", 256), {"head", 512}, {"medium", 400}}) {
    bench.report.add(compare_solid(job, size, context_bytes, options, folder));
  }
}

}  // namespace surfheat::bench
