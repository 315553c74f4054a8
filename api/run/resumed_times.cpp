#include "api/run/resumed_times.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"

namespace surfheat {
namespace {

/// In all, however often a run is extended.
constexpr std::size_t most_frames = 1'000'000;

/// Of the frames that an extension adds before the one at its end.
std::vector<double> later_even_times(const Json& earlier, const Json& now, double from, double to) {
  const auto grid_end = earlier["grid_end"].get<double>();
  const auto grid_frames = earlier["grid_frames"].get<double>();
  const double spacing = grid_end / grid_frames;
  const double slack = 1e-9 * spacing;
  if (now["frames"] != earlier["frames"] && (now["frames"] != grid_frames || to == grid_end) &&
      std::abs(to / now["frames"].get<double>() - spacing) > slack) {
    refuse_change("time.frames",
                  fmt::format("it has changed from {} to {}, and with it the frames' "
                              "spacing of {:g} s",
                              json_text(earlier["frames"]), json_text(now["frames"]), spacing));
  }
  if (to / spacing > most_frames) {
    throw SettingError("time.end", fmt::format("at the earlier run's spacing of {:g} s, that takes "
                                               "more than {} frames, which is the limit",
                                               spacing, most_frames));
  }
  std::vector<double> times;
  for (auto frame = static_cast<std::int64_t>(from / spacing);; ++frame) {
    const double time = grid_end * static_cast<double>(frame) / grid_frames;
    if (time >= to - slack) {
      return times;
    }
    if (time > from + slack) {
      times.push_back(time);
    }
  }
}

std::vector<double> later_listed_times(const Json& earlier, const TimeSettings& time,
                                       const Json& now) {
  const auto old_times = earlier["frame_times"].get<std::vector<double>>();
  const Json& old_list = earlier["listed"];
  const Json& list = now["listed"];
  const auto is_new_in_the_past = [&](double at) {
    return at <= old_times.back() && !std::ranges::binary_search(old_times, at);
  };
  if (list.size() < old_list.size() ||
      !std::equal(old_list.begin(), old_list.end(), list.begin()) ||
      std::ranges::any_of(time.frame_times, is_new_in_the_past)) {
    refuse_value("time.times", old_list, list);
  }
  const auto last = time.frame_times.end() - 1;
  return {std::upper_bound(time.frame_times.begin(), last, old_times.back()), last};
}

/// So that the summary's config would give these frames in one run.
void resolve_times(const Json& times, Config& config) {
  const std::vector<double>& frame_times = config.problem.time.frame_times;
  const auto count = static_cast<double>(frame_times.size() - 1);
  Json resolved = Json::parse(config.resolved_json);
  Json& time = resolved["time"];
  const auto is_even = [&](const double& at) {
    const auto frame = static_cast<double>(&at - frame_times.data());
    return std::abs(at * count / frame_times.back() - frame) < 1e-9;
  };
  if (times["listed"].is_null() && std::ranges::all_of(frame_times, is_even)) {
    time["frames"] = frame_times.size() - 1;
  } else {
    time.erase("frames");
    time["times"] = frame_times;
  }
  config.resolved_json = json_text(resolved);
}

}  // namespace

Json times_of(const Config& config) {
  const TimeSettings& time = config.problem.time;
  const Json given = Json::parse(config.resolved_json)["time"];
  const Json frames = given.value("frames", Json());
  return {{"frame_times", time.frame_times},
          {"listed", given.value("times", Json())},
          {"frames", frames},
          {"grid_end", time.frame_times.back()},
          {"grid_frames", frames}};
}

bool continue_times(Json& times, Config& config) {
  TimeSettings& time = config.problem.time;
  const Json now = times_of(config);
  auto frame_times = times["frame_times"].get<std::vector<double>>();
  const double old_end = frame_times.back();
  const double end = time.frame_times.back();
  if (end < old_end) {
    refuse_change("time.end", fmt::format("it has changed from {} to {} s, and only a later end is "
                                          "possible",
                                          old_end, end));
  }
  if (times["listed"].is_null() != now["listed"].is_null()) {
    refuse_value("time.times", times["listed"], now["listed"]);
  }
  const std::vector<double> later = now["listed"].is_null()
                                        ? later_even_times(times, now, old_end, end)
                                        : later_listed_times(times, time, now);
  if (end > old_end) {
    frame_times.insert(frame_times.end(), later.begin(), later.end());
    frame_times.push_back(end);
    times.update(
        {{"frame_times", frame_times}, {"listed", now["listed"]}, {"frames", now["frames"]}});
  }
  time.frame_times = frame_times;
  if (end > times["grid_end"].get<double>()) {
    resolve_times(times, config);
  }
  return end > old_end;
}

void refuse_change(const std::string& key, const std::string& change) {
  throw SettingError(key, change +
                              ", so the earlier run cannot be resumed. Undo that, or choose "
                              "another --output, or leave out --resume to replace its result");
}

void refuse_value(const std::string& key, const Json& earlier, const Json& now) {
  const auto shown = [](const Json& value) {
    constexpr std::size_t longest = 80;
    const std::string text = value.is_null() ? "not set" : json_text(value);
    return text.size() <= longest ? text : text.substr(0, longest) + "...";
  };
  refuse_change(key,
                fmt::format("it has changed: it was {}, and is {}", shown(earlier), shown(now)));
}

}  // namespace surfheat
