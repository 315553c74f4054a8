#include "analysis/picture/figure.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/picture/colour_bar.hpp"
#include "analysis/picture/lettering.hpp"

namespace surfheat {
namespace {

// In ems. A panel of 36 ems has letters of 7 points when it is printed 9 cm wide.
constexpr double panel_ems_across = 36;
constexpr double panel_ems_down = 22;
constexpr double margin = 0.7;
constexpr double line_height = 1.6;
constexpr double gap_before_bar = 1.2;
/// A trimmed picture keeps this much for the caption and the bar.
constexpr double least_surface_side = 13;

Rgba ink_on(Rgba background) {
  const double luma = 0.299 * background.red + 0.587 * background.green + 0.114 * background.blue;
  return luma < 128 ? white : black;
}

}  // namespace

Figure::Figure(PixelSize size, int panel_count, Rgba background)
    : size_(size),
      panel_count_(panel_count),
      background_(background),
      em_(std::min(panel_width() / panel_ems_across, size.height / panel_ems_down)) {}

int Figure::pixels(double ems) const {
  return static_cast<int>(std::lround(ems * em_));
}

int Figure::surface_top() const {
  return pixels(margin + line_height * (panel_count_ > 1 ? 2 : 1));
}

PixelSize Figure::surface_size() const {
  return {panel_width() - pixels(2 * margin + gap_before_bar + colour_bar_width),
          size_.height - surface_top() - pixels(margin)};
}

void Figure::trim_to(double aspect_ratio) {
  const auto spare = [&](int room, double needed) {
    return static_cast<int>(std::max(0.0, room - std::max(needed, least_surface_side * em_)));
  };
  const PixelSize room = surface_size();
  size_.width -= panel_count_ * spare(room.width, room.height * aspect_ratio);
  size_.height -= spare(room.height, room.width / aspect_ratio);
}

RgbaImage Figure::compose(std::span<const Panel> panels, const std::string& caption) const {
  RgbaImage image = blank_image(size_, background_);
  const Lettering lettering(ink_on(background_));
  const PixelSize room = surface_size();
  const int top = surface_top();
  const auto write_line = [&](const std::string& text, int left, int line) {
    lettering.draw(image, text,
                   {.x = static_cast<double>(left),
                    .y = (margin + 0.5 + line * line_height) * em_,
                    .size = em_,
                    .room = panel_width() - (2 * margin + colour_bar_width - 1) * em_});
  };

  int left = pixels(margin);
  // A lone panel's title shares the caption's line.
  const std::string lone_title = panel_count_ == 1 ? panels.front().title : "";
  write_line(lone_title + (lone_title.empty() || caption.empty() ? "" : ",  ") + caption, left, 0);
  for (const Panel& panel : panels) {
    if (panel_count_ > 1) {
      write_line(panel.title, left, 1);
    }
    paint_image(image, left, top, panel.surface);
    const BarPlace bar{left + room.width + pixels(gap_before_bar), top, top + room.height, em_};
    draw_colour_bar(image, lettering, bar, panel.colouring, panel.values, panel.label);
    left += panel_width();
  }
  return image;
}

}  // namespace surfheat
