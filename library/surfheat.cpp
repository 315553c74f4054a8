#include "library/include/surfheat/surfheat.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "io/mesh/mesh_file.hpp"
#include "io/result/result_format.hpp"
#include "io/text/encoding.hpp"
#include "pipeline/placing_errors.hpp"
#include "pipeline/resources.hpp"
#include "pipeline/result_surface.hpp"
#include "pipeline/run_geometry.hpp"
#include "sim/adaptation/adaptive_run.hpp"

namespace surfheat {
namespace {

class HandedNotices final : public Notices {
 public:
  explicit HandedNotices(MessageHandler handler) : handler_(std::move(handler)) {}

  void note(const std::string& message) override {
    if (handler_) {
      handler_(Severity::note, message);
    }
  }

  void warn(const std::string& message) override {
    if (handler_) {
      handler_(Severity::warning, message);
    } else {
      fmt::print(stderr, "surfheat: warning: {}\n", message);
    }
  }

 private:
  MessageHandler handler_;
};

class FrameCallback final : public Observer {
 public:
  explicit FrameCallback(std::function<void(const Frame&)> call) : call_(std::move(call)) {}

  void on_frame(const Frame& frame) override { call_(frame); }

 private:
  std::function<void(const Frame&)> call_;
};

/// The library exports no internal type, so a caller could not catch InputError.
template <class Step>
auto with_public_errors(const Step& step) {
  try {
    return step();
  } catch (const InputError& error) {
    throw BadInput(error.what());
  }
}

std::size_t index_of(std::string_view name, const std::vector<std::string>& names,
                     std::string_view kind) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    throw BadInput(
        fmt::format("the run has no {} \"{}\"; it has {}", kind, name, fmt::join(names, ", ")));
  }
  return found - names.begin();
}

}  // namespace

std::string_view version() {
  return SURFHEAT_VERSION;
}

struct Case::Source {
  /// For text, only the name that messages give it.
  std::filesystem::path file;
  std::optional<std::string> text;
  std::vector<std::string> overrides;

  Config read(Notices& notices) const {
    return text ? parse_config(*text, file, overrides, notices)
                : read_config(file, overrides, notices);
  }
};

Case::Case(Source source) : source_(std::make_shared<const Source>(std::move(source))) {}

Case Case::from_file(std::filesystem::path file) {
  return Case({std::move(file)});
}

Case Case::from_text(std::string toml) {
  return Case({"config", std::move(toml)});
}

Case& Case::set(std::string_view key, std::string_view value) {
  Source changed = *source_;
  changed.overrides.push_back(fmt::format("{}={}", key, value));
  return *this = Case(std::move(changed));
}

Case& Case::set(std::string_view key, double value) {
  return set(key, fmt::format("{}", value));
}

Case& Case::set_text(std::string_view key, std::string_view text) {
  if (as_utf8(text) != text) {
    throw BadInput(fmt::format("{}: the text is not UTF-8", key));
  }
  std::string quoted = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_special = code < 0x20 || code == 0x7F || letter == '"' || letter == '\\';
    quoted += is_special ? fmt::format("\\u{:04X}", code) : std::string(1, letter);
  }
  quoted += '"';
  return set(key, quoted);
}

/// Each member refers to those above it, so none may move.
struct Run::State {
  State(const Case::Source& source, MessageHandler handler)
      : notices(std::move(handler)), config(source.read(notices)) {
    placing_errors(config, [this] { prepare(); });
  }

  void prepare() {
    pending.emplace(config.solver.backend);
    geometry = load_geometry(config, *pending, notices);
    check_host_memory(config, geometry.surface, notices);
    mesh.emplace(geometry.surface, config.problem, geometry.join_tolerance,
                 config.solver.mesh_tolerance, notices, nullptr);
    const Device& device = pending->wait(notices);
    check_device_memory(config, geometry.surface, device);
    run.emplace(*mesh, config.problem, config.solver,
                MeshRules{config.geometry.refine, !config.geometry.is_shell}, device, notices,
                clock);
    // The caller sees the mesh before the first frame, so it cannot change after that.
    if (!run->is_settled()) {
      run->settle([] {});
    }
    run->release_notices();
    surface = &run->surface();
    simulation = &run->simulation();
    result.emplace(*surface, config, *simulation);
  }

  HandedNotices notices;
  PhaseClock clock;
  Config config;
  std::optional<PendingDevice> pending;
  Geometry geometry;
  std::optional<WorkingMesh> mesh;
  std::optional<AdaptiveRun> run;
  std::optional<ResultSurface> result;
  /// Those of `run`.
  Surface* surface = nullptr;
  Simulation* simulation = nullptr;
  bool has_started = false;
};

struct Snapshot::State {
  Run::State& run;
  const Frame& frame;
};

double Snapshot::time() const {
  return state_.frame.time();
}

std::vector<double> Snapshot::field(std::string_view name) const {
  const std::vector<std::string>& names = state_.run.config.output.fields;
  return state_.frame.field(names[index_of(name, names, "field")]);
}

double Snapshot::history(std::string_view column) const {
  return state_.frame
      .history()[index_of(column, state_.run.simulation->history_columns(), "history column")];
}

void Snapshot::write(const std::filesystem::path& file) const {
  std::vector<DataArray> fields;
  fields.reserve(state_.run.config.output.fields.size());
  for (const std::string& name : state_.run.config.output.fields) {
    fields.push_back({name, field(name), components_of(name)});
  }
  Surface surface = *state_.run.surface;
  surface.point_arrays.insert(surface.point_arrays.begin(), std::move_iterator(fields.begin()),
                              std::move_iterator(fields.end()));
  with_public_errors([&] { write_mesh(file, surface, {}, state_.run.notices); });
}

Run::Run(const Case& problem, MessageHandler on_message)
    : state_(with_public_errors(
          [&] { return std::make_unique<State>(*problem.source_, std::move(on_message)); })) {}

Run::~Run() = default;
Run::Run(Run&& other) noexcept = default;
Run& Run::operator=(Run&& other) noexcept = default;

std::vector<std::array<double, 3>> Run::points() const {
  const std::vector<Vec3>& own = state_->surface->mesh.points;
  std::vector<std::array<double, 3>> points(own.size());
  std::ranges::transform(own, points.begin(),
                         [](const Vec3& point) { return std::array{point.x, point.y, point.z}; });
  return points;
}

std::vector<std::array<std::int32_t, 3>> Run::triangles() const {
  return state_->surface->mesh.triangles;
}

std::vector<double> Run::vertex_areas() const {
  return state_->simulation->vertex_area();
}

double Run::metres_per_unit() const {
  return metres_per(*state_->surface->unit);
}

std::vector<std::string> Run::field_names() const {
  return state_->config.output.fields;
}

std::vector<std::string> Run::history_columns() const {
  return state_->simulation->history_columns();
}

void Run::simulate(const std::function<void(const Snapshot&)>& on_frame) {
  if (std::exchange(state_->has_started, true)) {
    throw std::logic_error("a Run simulates once; make another of the same Case");
  }
  FrameCallback observer([&](const Frame& frame) {
    const Snapshot::State now{*state_, frame};
    on_frame(Snapshot(now));
  });
  with_public_errors(
      [&] { placing_errors(state_->config, [&] { state_->simulation->run(observer); }); });
  state_->run->report();
}

}  // namespace surfheat
