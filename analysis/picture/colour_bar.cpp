#include "analysis/picture/colour_bar.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/picture/canvas.hpp"
#include "analysis/picture/labels.hpp"
#include "analysis/picture/ticks.hpp"

namespace surfheat {
namespace {

// In ems.
constexpr double strip_width = 0.9;
constexpr double max_strip_height = 18;
constexpr double tick_length = 0.25;
constexpr double tick_spacing = 2;
constexpr double number_size = 0.9;
constexpr double number_room = 3.1;
/// Above and below the strip, for its points and the ticks' scale.
constexpr double end_room = 1.2;

int rounded(double pixels) {
  return static_cast<int>(std::lround(pixels));
}

/// The coloured part, in pixels. Its outline lies around it.
struct Strip {
  int left = 0;
  int top = 0;
  int width = 0;
  int height = 0;
  int line_width = 1;

  int right() const { return left + width; }
  int bottom() const { return top + height; }
};

Strip strip_in(const BarPlace& place) {
  const int room = place.bottom - place.top;
  const int height =
      std::max(1, rounded(std::min(room - 2 * end_room * place.em, max_strip_height * place.em)));
  return {place.left, place.top + (room - height) / 2, std::max(1, rounded(strip_width * place.em)),
          height, std::max(1, rounded(place.em / 22))};
}

void draw_strip(RgbaImage& image, const Strip& strip, const std::vector<Rgba>& table, Rgba ink) {
  const int line = strip.line_width;
  paint_box(image, strip.left - line, strip.top - line, strip.right() + line, strip.bottom() + line,
            ink);
  for (int y = strip.top; y < strip.bottom(); ++y) {
    const double share = (strip.bottom() - y - 0.5) / strip.height;
    paint_box(image, strip.left, y, strip.right(), y + 1,
              table[rounded(share * static_cast<double>(table.size() - 1))]);
  }
}

/// A triangle on the strip's top or bottom, as tall as the strip is wide.
void draw_point(RgbaImage& image, const Strip& strip, bool on_top, Rgba colour, Rgba ink) {
  const int line = strip.line_width;
  const double middle = strip.left + strip.width / 2.0;
  const double side_slope = std::hypot(1, 0.5);
  for (int rise = 0; rise < strip.width + 3 * line; ++rise) {
    const int y = on_top ? strip.top - line - 1 - rise : strip.bottom() + line + rise;
    for (int x = strip.left - line; x < strip.right() + line; ++x) {
      const double depth =
          ((strip.width - rise - 0.5) / 2 - std::abs(x + 0.5 - middle)) / side_slope;
      paint_pixel(image, x, y, ink, depth + line + 0.5);
      paint_pixel(image, x, y, colour, depth + 0.5);
    }
  }
}

/// Returns where the numbers end, on the right.
double draw_ticks(RgbaImage& image, const Lettering& lettering, const Strip& strip,
                  const Ticks& ticks, double em) {
  double longest = 0;
  for (const Tick& tick : ticks.marks) {
    longest = std::max(longest, lettering.length(tick.label));
  }
  const double size = em * std::min(number_size, number_room / longest);
  const int line = strip.line_width;
  const int tick_end = strip.right() + line + rounded(tick_length * em);
  const double numbers_end = tick_end + tick_length * em + longest * size;
  for (const Tick& tick : ticks.marks) {
    const double y = strip.bottom() + line / 2.0 - tick.share * (strip.height + line);
    const int top = rounded(y - line / 2.0);
    paint_box(image, strip.right(), top, tick_end, top + line, lettering.ink());
    lettering.draw(image, tick.label, {.x = numbers_end, .y = y, .size = size, .anchor = 1});
  }
  lettering.draw(image, ticks.scale,
                 {.x = static_cast<double>(tick_end),
                  .y = strip.top - end_room * em,
                  .size = number_size * em,
                  .room = strip.left + colour_bar_width * em - tick_end});
  return numbers_end;
}

std::string remark_on(const ColourRange& values) {
  if (values.empty()) {
    return ": no values";
  }
  return values.is_constant() ? ": all " + number_text(values.low) : "";
}

}  // namespace

void draw_colour_bar(RgbaImage& image, const Lettering& lettering, const BarPlace& place,
                     const Colouring& colouring, const ColourRange& values,
                     const std::string& label) {
  const Strip strip = strip_in(place);
  const Rgba ink = lettering.ink();
  double label_left = strip.right();
  if (values.empty()) {
    draw_strip(image, strip, {colouring.missing}, ink);
  } else {
    draw_strip(image, strip, colouring.table, ink);
    // Less than this does not change the colour.
    const double slack = (colouring.high - colouring.low) / 512;
    if (values.high > colouring.high + slack) {
      draw_point(image, strip, true, colouring.table.back(), ink);
    }
    if (values.low < colouring.low - slack) {
      draw_point(image, strip, false, colouring.table.front(), ink);
    }
    const int most = 1 + static_cast<int>(strip.height / (tick_spacing * place.em));
    label_left = draw_ticks(image, lettering, strip,
                            round_ticks({colouring.low, colouring.high}, most), place.em);
  }
  lettering.draw(image, label + remark_on(values),
                 {.x = label_left + place.em,
                  .y = strip.top + strip.height / 2.0,
                  .size = place.em,
                  .anchor = 0.5,
                  .room = strip.height + place.em,
                  .upward = true});
}

}  // namespace surfheat
