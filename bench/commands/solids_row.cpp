#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "bench/commands/process.hpp"
#include "bench/commands/surfheat_run.hpp"
#include "bench/rows.hpp"
#include "io/result/history.hpp"
#include "io/text/files.hpp"

namespace surfheat::bench {
namespace {

double last_in_history(const std::filesystem::path& file, const std::string& column) {
  const std::vector<std::string> columns = read_history_columns(file);
  return read_history(file, 2).back().at(std::ranges::find(columns, column) - columns.begin());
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
  const double difference = last_in_history(folder / "result/history.csv", peer.at("column")) -
                            peer.at("answer").get<double>();
  const Timing theirs{peer.at("name"), peer.at("seconds")};
  return {.work = job,
          .surface = fmt::format("{}^3 voxels", size),
          .vertices = ours.vertices,
          .timings = {theirs, ours.timing},
          .targets = {Bound::at_least("speed-up", theirs.seconds / ours.timing.seconds, 3),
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
