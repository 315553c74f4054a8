#pragma once

#include <limits>
#include <memory>
#include <string_view>

#include "kernels/render/colour.hpp"

namespace surfheat {

/// Where a line of text goes, in pixels.
struct TextPlace {
  double x = 0;
  /// The middle of a digit's height lies on the line through x and y.
  double y = 0;
  /// The font's size: an em.
  double size = 16;
  /// The share of the text that comes before x and y: 0.5 centres it.
  double anchor = 0;
  /// Longer text is made smaller to fit.
  double room = std::numeric_limits<double>::infinity();
  /// Whether it reads from bottom to top.
  bool upward = false;
};

/// Draws anti-aliased UTF-8 text. A letter that the font lacks shows as a box. One thread at a time
/// may use it.
class Lettering {
 public:
  explicit Lettering(Rgba ink = {});
  ~Lettering();

  Rgba ink() const { return ink_; }

  /// In ems.
  double length(std::string_view text) const;

  void draw(RgbaImage& image, std::string_view text, const TextPlace& place) const;

 private:
  struct Font;

  std::unique_ptr<Font> font_;
  Rgba ink_;
};

}  // namespace surfheat
