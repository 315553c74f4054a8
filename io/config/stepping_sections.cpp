#include <fmt/format.h>

#include <cmath>

#include "core/limits.hpp"
#include "io/config/keys.hpp"
#include "io/config/quantities.hpp"
#include "io/config/sections.hpp"

namespace surfheat::config {
namespace {

constexpr std::int64_t default_frames = 30;

template <class Choice>
Choice read_choice(const Setting& table, std::string_view name, Choice fallback) {
  return table.with_default(name, std::string(name_of(fallback))).choice<Choice>();
}

std::vector<double> read_even_times(const Setting& table) {
  const Setting end_setting =
      table.required("end", "the duration in seconds, a list of times, or steady = true");
  const double end = read_positive_quantity(end_setting, "s");
  const Setting frames_setting = table.with_default("frames", default_frames);
  const std::int64_t frames = frames_setting.whole_number();
  if (frames < 1 || frames > limits::frames) {
    frames_setting.expected(fmt::format("1 to {} frames", limits::frames));
  }
  const auto count = static_cast<double>(frames);
  if (!std::isnormal(end * count) || !std::isnormal(end / count)) {
    end_setting.expected("a duration that can be divided into frames");
  }
  std::vector<double> times;
  times.reserve(frames + 1);
  for (std::int64_t frame = 0; frame < frames; ++frame) {
    times.push_back(end * static_cast<double>(frame) / count);
  }
  times.push_back(end);
  return times;
}

std::vector<double> read_listed_times(const Setting& list) {
  std::vector<double> times{0};
  bool first = true;
  for (const Setting& item : list.items()) {
    const double time = read_quantity(item, "s");
    if (time > times.back()) {
      times.push_back(time);
    } else if (!first || time < 0) {
      item.expected(first ? "a time of 0 or more"
                          : fmt::format("a time later than the {} before it", times.back()));
    }
    first = false;
  }
  if (std::ssize(times) - 1 > limits::frames) {
    list.expected(fmt::format("at most {} times", limits::frames));
  }
  return times;
}

std::vector<double> read_frame_times(const Setting& table, const Context& context) {
  const std::optional<Setting> list = table.find("times");
  if (!list) {
    return read_even_times(table);
  }
  if (table.find("frames")) {
    list->fail("give either frames or times, not both");
  }
  std::vector<double> times = read_listed_times(*list);
  if (times.size() == 1 && !table.find("end")) {
    list->fail("expected at least one time after 0");
  }
  const Setting end_setting = table.with_default("end", times.back());
  const double end = read_positive_quantity(end_setting, "s");
  if (end < times.back()) {
    end_setting.expected(fmt::format("at least {}, the last of time.times", times.back()));
  }
  if (end > times.back()) {
    context.notices.note(end_setting.message("a frame is saved at the end too, after time.times"));
    times.push_back(end);
  }
  return times;
}

}  // namespace

bool is_steady(const Setting& table) {
  const std::optional<Setting> steady = table.find("steady");
  return steady && steady->boolean();
}

SolverSettings read_solver(const Setting& table, bool steady) {
  SolverSettings solver;
  solver.backend = read_choice(table, "backend", solver.backend);
  solver.precision = read_choice(table, "precision", solver.precision);
  solver.method = read_choice(table, "method", solver.method);
  if (steady && solver.method != Method::automatic && solver.method != Method::implicit) {
    table.find("method")->expected(R"("auto" or "implicit" for a steady state)");
  }
  solver.kernel = read_choice(table, "kernel", solver.kernel);
  const Setting tolerance = table.with_default("tolerance", solver.tolerance);
  solver.tolerance = tolerance.positive();
  if (solver.tolerance >= 1) {
    tolerance.expected("a share of the temperatures' span, below 1");
  }
  const Setting mesh_tolerance = table.with_default("mesh_tolerance", solver.mesh_tolerance);
  solver.mesh_tolerance = mesh_tolerance.positive();
  if (solver.mesh_tolerance >= 1) {
    mesh_tolerance.expected("a share below 1, such as 0.01 for 1%");
  }
  return solver;
}

TimeSettings read_time(const Setting& table, Method method, const Context& context) {
  if (is_steady(table)) {
    refuse_keys(table, {"end", "frames", "times", "step", "max_step"},
                "a steady state has no time: leave out either this key or time.steady");
    return {.frame_times = {0}, .steady = true};
  }
  TimeSettings time{.frame_times = read_frame_times(table, context)};
  if (const auto max_step = table.find("max_step")) {
    time.max_step = read_positive_quantity(*max_step, "s");
  }
  if (const auto step = table.find("step")) {
    time.step = read_positive_quantity(*step, "s");
    if (method != Method::euler) {
      step->fail(
          "a fixed step needs solver.method = \"euler\". The other methods pick their own steps, "
          "which time.max_step limits");
    }
    if (time.max_step && *time.step > *time.max_step) {
      step->expected(fmt::format("at most {}, which is time.max_step", *time.max_step));
    }
  }
  return time;
}

}  // namespace surfheat::config
