#pragma once

#include <span>
#include <string>

#include "analysis/picture/canvas.hpp"
#include "analysis/picture/colour_range.hpp"

namespace surfheat {

/// One view of a surface, with what explains it. Text is UTF-8.
struct Panel {
  /// Of Figure::surface_size(), and transparent where there is no surface.
  RgbaImage surface;
  /// Above the surface. It may be empty.
  std::string title;
  /// Beside the colour bar, such as `field_label` gives.
  std::string label;
  /// What the surface was drawn with, as `colouring_for` gives it.
  Colouring colouring;
  /// Of the values themselves. The bar shows where they pass its ends, and says so if there are
  /// none or they are all the same.
  ColourRange values;
};

/// The layout of panels side by side, each with its colour bar. It scales with the size, and does
/// not depend on the text, so that the frames of a film line up.
class Figure {
 public:
  /// `size` is that of the whole picture. Each panel needs at least 32 pixels each way.
  explicit Figure(PixelSize size, int panel_count = 1, Rgba background = white);

  /// Makes the picture narrower or lower, by the room that a surface with this width over height
  /// would leave empty.
  void trim_to(double aspect_ratio);

  /// What to render each panel's surface at.
  PixelSize surface_size() const;

  /// `caption`, such as `time_label` gives, stands at the top left.
  RgbaImage compose(std::span<const Panel> panels, const std::string& caption) const;

 private:
  int pixels(double ems) const;
  int panel_width() const { return size_.width / panel_count_; }
  int surface_top() const;

  PixelSize size_;
  int panel_count_;
  Rgba background_;
  /// The font's size in pixels, which every other length follows.
  double em_;
};

}  // namespace surfheat
