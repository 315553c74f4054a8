#include "bench/commands/surfheat_run.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "bench/commands/process.hpp"
#include "bench/gpu_state.hpp"
#include "core/parallel.hpp"
#include "io/result/result_reader.hpp"
#include "io/text/files.hpp"

namespace surfheat::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* output_name = "result";

std::string config_text(const RunSettings& settings) {
  // TOML reads JSON's quoted strings.
  return fmt::format(R"([geometry]
file = {}
components = "{}"
refine = false
{}
[material]
diffusivity = {{ value = 1, unit = "mm^2/s" }}
[initial]
temperature = "{}"
[time]
end = {}
frames = {}
)",
                     Json(std::filesystem::absolute(settings.mask).string()).dump(),
                     settings.largest_part ? "largest" : "all",
                     settings.threshold ? fmt::format("threshold = {}", *settings.threshold) : "",
                     settings.initial, run_duration, settings.frames);
}

}  // namespace

RunCost run_surfheat(const RunSettings& settings, const ScratchFolder& folder) {
  write_bytes(folder / "run.toml", config_text(settings));
  return run_written_config(settings, folder);
}

RunCost run_written_config(const RunSettings& settings, const ScratchFolder& folder) {
  const std::filesystem::path output = folder / output_name;
  std::filesystem::remove_all(output);
  Command command{.words = {beside_this_program("surfheat"), "run", folder / "run.toml", "--output",
                            output, "--backend", settings.backend, "--threads",
                            std::to_string(settings.cores.value_or(thread_count()))},
                  .log = folder / "run.log",
                  .cores = settings.cores.value_or(0)};
  RunCost cost;
  if (settings.backend == "cuda") {
    command.watch = [&cost, before = gpu_bytes_in_use()] {
      cost.peak_gpu_bytes = std::max(cost.peak_gpu_bytes, gpu_bytes_in_use() - before);
    };
  }
  const ProcessCost process = run_process(command);

  const Json summary = Json::parse(read_bytes(output / "summary.json"));
  cost.timing = {"surfheat run, " + settings.backend,
                 process.seconds,
                 read_phases(output / "summary.json", process.seconds),
                 {{"stages", summary.at("stages")}}};
  cost.vertices = summary.at("vertices");
  cost.peak_host_bytes = process.peak_bytes;
  return cost;
}

Surface first_frame(const ScratchFolder& folder) {
  return ResultReader(folder / output_name).frame(0);
}

Surface last_frame(const ScratchFolder& folder) {
  const ResultReader result(folder / output_name);
  return result.frame(result.times().size() - 1);
}

Figures read_phases(const std::filesystem::path& json_file, double whole_seconds) {
  const Json file = Json::parse(read_bytes(json_file));
  Figures phases;
  for (const auto& phase : file.at("seconds").items()) {
    if (phase.key() != "total") {
      whole_seconds -= phases.emplace_back(phase.key(), phase.value()).second;
    }
  }
  phases.emplace_back("start and exit", whole_seconds);
  return phases;
}

}  // namespace surfheat::bench
