#include "io/picture/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "io/text/xml.hpp"

namespace surfheat {

Svg::Svg(double width, double height)
    : elements_(fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<!-- Written by surfheat -->
<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}"
 font-family="DejaVu Sans, Helvetica, Arial, sans-serif" font-size="{2}" stroke-linejoin="round">
<rect width="{0:.0f}" height="{1:.0f}" fill="white"/>
)",
                            width, height, font_size)) {}

void Svg::line(std::span<const SvgPoint> points, const SvgStroke& stroke, std::string_view title) {
  const auto out = std::back_inserter(elements_);
  fmt::format_to(
      out, R"(<polyline fill="none" stroke="{}" stroke-width="{}" stroke-dasharray="{}" points=")",
      stroke.colour, stroke.width, stroke.dashes);
  for (const SvgPoint& point : points) {
    fmt::format_to(out, "{}{:.2f},{:.2f}", &point == points.data() ? "" : " ", point.x, point.y);
  }
  elements_ +=
      title.empty() ? "\"/>\n" : "\"><title>" + escaped_for_xml(title) + "</title></polyline>\n";
}

void Svg::line(SvgPoint from, SvgPoint to, const SvgStroke& stroke) {
  elements_ += fmt::format(R"(<line x1="{:.2f}" y1="{:.2f}" x2="{:.2f}" y2="{:.2f}" )"
                           R"(stroke="{}" stroke-width="{}" stroke-dasharray="{}"/>)"
                           "\n",
                           from.x, from.y, to.x, to.y, stroke.colour, stroke.width, stroke.dashes);
}

void Svg::dot(SvgPoint centre, double radius, std::string_view colour) {
  elements_ += fmt::format("<circle cx=\"{:.2f}\" cy=\"{:.2f}\" r=\"{}\" fill=\"{}\"/>\n", centre.x,
                           centre.y, radius, colour);
}

void Svg::text(SvgPoint place, std::string_view words, TextAnchor anchor, bool upward) {
  constexpr std::array anchors{"start", "middle", "end"};
  // Many programs ignore dominant-baseline, so the text is moved instead.
  const double baseline = place.y + 0.36 * font_size;
  const std::string turn =
      upward ? fmt::format(" transform=\"rotate(-90 {:.2f} {:.2f})\"", place.x, place.y) : "";
  elements_ += fmt::format("<text x=\"{:.2f}\" y=\"{:.2f}\" text-anchor=\"{}\"{}>{}</text>\n",
                           place.x, baseline, anchors[static_cast<std::size_t>(anchor)], turn,
                           escaped_for_xml(words));
}

std::string Svg::stacked(std::span<const std::string> documents) {
  std::string parts;
  int width = 0;
  int height = 0;
  for (const std::string& document : documents) {
    const auto size = [&](std::string_view key) {
      return std::stoi(document.substr(document.find(key) + key.size(), 12));
    };
    parts += fmt::format("<g transform=\"translate(0 {})\">\n{}</g>\n", height,
                         document.substr(document.find("<svg")));
    width = std::max(width, size("width=\""));
    height += size("height=\"");
  }
  Svg whole(width, height);
  whole.elements_ += parts;
  return whole.document();
}

}  // namespace surfheat
