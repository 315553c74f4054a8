#pragma once

#include <span>
#include <string>
#include <string_view>

namespace surfheat {

/// In pixels, from the top left.
struct SvgPoint {
  double x = 0;
  double y = 0;
};

struct SvgStroke {
  std::string_view colour;
  double width = 1;
  /// The lengths of dashes and gaps.
  std::string_view dashes = "none";
};

enum class TextAnchor { start, middle, end };

/// An SVG drawing on white, built element by element. Any bytes may be given as text.
class Svg {
 public:
  static constexpr double font_size = 14;

  Svg(double width, double height);

  /// A `title` shows when the pointer rests on the line.
  void line(std::span<const SvgPoint> points, const SvgStroke& stroke, std::string_view title = "");
  void line(SvgPoint from, SvgPoint to, const SvgStroke& stroke);
  void dot(SvgPoint centre, double radius, std::string_view colour);
  /// `place` is half way up the digits. `upward` text reads from bottom to top.
  void text(SvgPoint place, std::string_view words, TextAnchor anchor, bool upward = false);

  std::string document() const { return elements_ + "</svg>\n"; }
  /// One document of several of these, each below the last.
  static std::string stacked(std::span<const std::string> documents);

 private:
  std::string elements_;
};

}  // namespace surfheat
