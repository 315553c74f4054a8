#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/picture/bitmap.hpp"
#include "analysis/picture/colour_map.hpp"
#include "analysis/picture/colour_range.hpp"

namespace surfheat {

/// One view of a surface, with what explains it. Text is UTF-8.
struct Panel {
  /// Of Figure::surface_size(), and transparent where there is no surface.
  Bitmap surface;
  /// Above the surface. It may be empty.
  std::string title;
  /// Beside the colour bar, such as `field_label` gives.
  std::string label;
  ColourMap colours;
  /// As the surface was drawn with, so low < high.
  ColourRange range;
  /// Of the values themselves. The bar ends in a point where they pass `range`, and says so if
  /// there are none or they are all the same.
  ColourRange values;
};

/// The layout of panels side by side, each with its colour bar. It scales with the size, and does
/// not depend on the text, so that the frames of a film line up.
class Figure {
 public:
  /// `size` is that of the whole picture.
  explicit Figure(PixelSize size, int panel_count = 1, Colour background = white)
      : size_(size), panel_count_(panel_count), background_(background) {}

  /// What to render each panel's surface at.
  PixelSize surface_size() const;

  /// `caption`, such as `time_label` gives, stands at the top left.
  Bitmap compose(std::span<const Panel> panels, const std::string& caption) const;

 private:
  PixelSize size_;
  int panel_count_;
  Colour background_;
};

}  // namespace surfheat
