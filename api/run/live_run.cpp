// The public Run and Snapshot.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "api/data/handles.hpp"
#include "api/run/result_surface.hpp"
#include "api/run/setup.hpp"
#include "io/config/config.hpp"
#include "io/mesh/mesh_file.hpp"
#include "io/result/result_format.hpp"

namespace surfheat {
namespace {

class HandedNotices final : public Context {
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
      Context::warn(message);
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

/// Each member refers to those above it, so none may move.
struct Run::State {
  State(const Case& problem, MessageHandler handler)
      : notices(std::move(handler)), config(read_config(problem.source().config, notices)) {
    placing_errors(config, [this] { prepare(); });
  }

  void prepare() {
    setup.emplace(config, device.emplace(config.solver.backend), nullptr, nullptr, notices, clock);
    run = &setup->adaptive();
    // The caller sees the mesh before the first frame, so it cannot change after that.
    if (!run->is_settled() || run->wants_pilot()) {
      setup->settle();
    }
    run->release_notices();
    surface = &run->surface();
    simulation = &run->simulation();
    result.emplace(*surface, config, *simulation);
  }

  HandedNotices notices;
  PhaseClock clock;
  Config config;
  std::optional<PendingDevice> device;
  std::optional<Setup> setup;
  std::optional<ResultSurface> result;
  /// Those of `setup`.
  AdaptiveRun* run = nullptr;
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
  return state_.frame.field(names[name.empty() ? 0 : index_of(name, names, "field")]);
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
  write_mesh(file, surface, {}, state_.run.notices);
}

Run::Run(const Case& problem, MessageHandler on_message)
    : state_(std::make_unique<State>(problem, std::move(on_message))) {}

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
  placing_errors(state_->config, [&] { state_->simulation->run(observer); });
  state_->run->report();
}

}  // namespace surfheat
