#include "api/run/plot.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/picture/labels.hpp"
#include "analysis/picture/lettering.hpp"
#include "analysis/picture/ticks.hpp"
#include "io/picture/svg.hpp"

namespace surfheat {
namespace {

// In pixels.
constexpr double plot_width = 560;
constexpr double plot_height = 360;
constexpr double margin = 20;
constexpr double room_below = 64;
constexpr double row_height = 22;
constexpr double tick_length = 5;

constexpr SvgStroke axis_stroke{"black"};
constexpr SvgStroke grid_stroke{"#e4e4e4"};

/// Okabe and Ito's colours, which colour-blind readers can tell apart, and then dashes.
SvgStroke stroke_of(std::size_t series) {
  constexpr std::array colours{"#000000", "#d55e00", "#0072b2", "#009e73",
                               "#e69f00", "#cc79a7", "#56b4e9"};
  constexpr std::array dashes{"none", "7 3", "2 3", "9 3 2 3"};
  return {colours[series % colours.size()], 2, dashes[series / colours.size() % dashes.size()]};
}

/// A range, laid from one pixel to another.
struct Axis {
  ColourRange range;
  double from = 0;
  double to = 0;

  double place(double value) const {
    return std::lerp(from, to, std::clamp((value - range.low) / (range.high - range.low), 0., 1.));
  }
};

/// With a little to spare, so that no line runs along the border.
ColourRange range_of(const std::vector<Series>& series) {
  ColourRange range;
  for (const Series& one : series) {
    range.include(one.values);
  }
  range = range.drawable();
  const double spare = (range.high - range.low) / 25;
  return {range.low - spare, range.high + spare};
}

template <class Item>
double longest(const std::vector<Item>& items, std::string Item::* text) {
  const Lettering lettering;
  double length = 0;
  for (const Item& item : items) {
    length = std::max(length, lettering.length(item.*text));
  }
  return std::ceil(length * Svg::font_size);
}

std::string with_scale(const std::string& label, const Ticks& ticks) {
  return ticks.scale.empty() ? label : label + ", " + ticks.scale;
}

void draw_x_axis(Svg& svg, const Axis& x, double top, double bottom, const std::string& label) {
  const Ticks ticks = round_ticks(x.range, 9);
  for (const Tick& tick : ticks.marks) {
    const double at = std::lerp(x.from, x.to, tick.share);
    svg.line({at, top}, {at, bottom}, grid_stroke);
    svg.line({at, bottom}, {at, bottom + tick_length}, axis_stroke);
    svg.text({at, bottom + 17}, tick.label, TextAnchor::middle);
  }
  svg.line({x.from, bottom}, {x.to, bottom}, axis_stroke);
  svg.text({(x.from + x.to) / 2, bottom + 42}, with_scale(label, ticks), TextAnchor::middle);
}

void draw_y_axis(Svg& svg, const Axis& x, const Axis& y, const Ticks& ticks,
                 const std::string& label) {
  for (const Tick& tick : ticks.marks) {
    const double at = std::lerp(y.from, y.to, tick.share);
    svg.line({x.from, at}, {x.to, at}, grid_stroke);
    svg.line({x.from - tick_length, at}, {x.from, at}, axis_stroke);
    svg.text({x.from - 2 * tick_length, at}, tick.label, TextAnchor::end);
  }
  svg.line({x.from, y.from}, {x.from, y.to}, axis_stroke);
  svg.text({margin, (y.from + y.to) / 2}, with_scale(label, ticks), TextAnchor::middle, true);
}

/// Of the points in each column of pixels it keeps the first, the highest, the lowest and the last,
/// which draw the same line.
std::vector<SvgPoint> thinned(const std::vector<SvgPoint>& points) {
  std::vector<SvgPoint> kept;
  for (auto first = points.begin(); first != points.end();) {
    const double next_column = std::floor(first->x) + 1;
    const auto end =
        std::find_if(first, points.end(), [&](SvgPoint point) { return point.x >= next_column; });
    const auto [high, low] = std::ranges::minmax_element(first, end, {}, &SvgPoint::y);
    auto previous = end;
    for (const auto point : {first, std::min(high, low), std::max(high, low), end - 1}) {
      if (point != previous) {
        kept.push_back(*point);
      }
      previous = point;
    }
    first = end;
  }
  return kept;
}

void draw_series(Svg& svg, const Axis& x, const Axis& y, std::span<const double> times,
                 const Series& series, const SvgStroke& stroke) {
  std::vector<SvgPoint> points;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (std::isfinite(series.values[i])) {
      points.push_back({x.place(times[i]), y.place(series.values[i])});
    }
  }
  if (!series.is_measured) {
    svg.line(thinned(points), stroke, series.name);
  }
  // Where frames are few, the line between them is only a guide.
  constexpr std::size_t most_dots = 41;
  if (series.is_measured || points.size() <= most_dots) {
    for (const SvgPoint& point : thinned(points)) {
      svg.dot(point, 2.5, stroke.colour);
    }
  }
}

}  // namespace

std::string line_plot(std::span<const double> times, const std::vector<Series>& series,
                      const std::string& quantity) {
  const Axis y{range_of(series), margin + plot_height, margin};
  const Ticks y_ticks = round_ticks(y.range, 9);
  const double left = 2 * margin + longest(y_ticks.marks, &Tick::label) + 2 * tick_length;
  const Axis x{ColourRange{times.front(), times.back()}.drawable(), left, left + plot_width};
  const double key_left = x.to + margin;
  const double names_left = key_left + 36;
  const double legend_height = row_height * static_cast<double>(series.size());

  Svg svg(names_left + longest(series, &Series::name) + margin,
          margin + std::max(plot_height + room_below, legend_height + margin));
  draw_x_axis(svg, x, y.to, y.from, "Time (s)");
  draw_y_axis(svg, x, y, y_ticks, quantity);
  for (std::size_t i = 0; i < series.size(); ++i) {
    draw_series(svg, x, y, times, series[i], stroke_of(i));
    const double row = margin + row_height * (static_cast<double>(i) + 0.5);
    if (series[i].is_measured) {
      svg.dot({(key_left + names_left - 8) / 2, row}, 2.5, stroke_of(i).colour);
    } else {
      svg.line({key_left, row}, {names_left - 8, row}, stroke_of(i));
    }
    svg.text({names_left, row}, series[i].name, TextAnchor::start);
  }
  return svg.document();
}

std::string dot_plot(const std::vector<Series>& series, const std::string& quantity) {
  constexpr double room_for_values = 130;
  const double left = margin + longest(series, &Series::name) + 2 * tick_length;
  const Axis x{range_of(series), left, left + plot_width};
  const double bottom = margin + row_height * static_cast<double>(series.size() + 1);

  Svg svg(x.to + room_for_values, bottom + room_below);
  draw_x_axis(svg, x, margin, bottom, quantity);
  for (std::size_t i = 0; i < series.size(); ++i) {
    const double row = margin + row_height * static_cast<double>(i + 1);
    const double value = series[i].values.front();
    svg.line({x.from, row}, {x.to, row}, grid_stroke);
    svg.text({x.from - 2 * tick_length, row}, series[i].name, TextAnchor::end);
    if (std::isfinite(value)) {
      svg.dot({x.place(value), row}, 5, stroke_of(i).colour);
      svg.text({x.to + 2 * tick_length, row}, number_text(value), TextAnchor::start);
    }
  }
  return svg.document();
}

}  // namespace surfheat
