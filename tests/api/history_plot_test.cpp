#include "api/run/history_plot.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "io/picture/svg.hpp"
#include "io/text/xml.hpp"
#include "tests/support/files.hpp"

namespace surfheat {
namespace {

XmlElement read_back(const HistoryPlot& plot) {
  const test::ScratchFolder folder;
  const std::filesystem::path file = folder / "history.svg";
  plot.write(file);
  return parse_xml(InputFile(file), "");
}

const XmlElement* find_text(const XmlElement& svg, const std::string& words) {
  const auto found = std::ranges::find(svg.children, words, &XmlElement::text);
  return found == svg.children.end() ? nullptr : &*found;
}

double number(const XmlElement& element, const char* key) {
  return std::stod(std::string(element.attribute(key)));
}

std::vector<SvgPoint> curve(const XmlElement& svg, const std::string& name) {
  std::vector<SvgPoint> points;
  for (const XmlElement& element : svg.children) {
    if (element.child("title").text == name) {
      std::istringstream numbers{std::string(element.attribute("points"))};
      char comma = 0;
      for (SvgPoint point; numbers >> point.x >> comma >> point.y;) {
        points.push_back(point);
      }
    }
  }
  return points;
}

TEST(HistoryPlot, ACurveReadsTrueAgainstTheAxes) {
  HistoryPlot plot({"time", "min", "max", "mean", "energy", "probe:tip", "power:0"},
                   {.unit = "°C"});
  for (const double time : {0, 1, 3, 4}) {
    plot.append(std::vector<double>{time, -500, 500, 20, 1e6, 20 + 10 * time, 1e3});
  }
  const XmlElement svg = read_back(plot);
  for (const char* words : {"Temperature (°C)", "Time (s)", "mean", "probe:tip", "50", "3.0"}) {
    ASSERT_TRUE(find_text(svg, words)) << words;
  }
  EXPECT_FALSE(find_text(svg, "power:0"));
  const std::vector<SvgPoint> points = curve(svg, "probe:tip");
  ASSERT_EQ(points.size(), 4);
  EXPECT_NEAR(points[2].x, number(*find_text(svg, "3.0"), "x"), 0.011);
  // A label's baseline lies a little below its tick.
  EXPECT_NEAR(points[2].y, number(*find_text(svg, "50"), "y") - Svg::font_size / 3, 1);
}

TEST(HistoryPlot, ManyFramesKeepTheirSpike) {
  HistoryPlot plot({"time", "min", "max", "mean"}, {});
  for (int frame = 0; frame < 50000; ++frame) {
    plot.append(std::vector<double>{1.0 * frame, -1, 9, frame == 31337 ? 9 : std::sin(frame)});
  }
  const XmlElement svg = read_back(plot);
  const std::vector<SvgPoint> points = curve(svg, "mean");
  ASSERT_FALSE(points.empty());
  EXPECT_LT(points.size(), 2500);
  EXPECT_EQ(std::ranges::min(points, {}, &SvgPoint::y).y, curve(svg, "max").at(0).y);
}

TEST(HistoryPlot, AnyNameStaysTextInOneRowOrMore) {
  const std::string name = "probe:<a href=\"x\">&amp; ]]> -- {} 肝";
  HistoryPlot plot({"time", "min", "max", "mean", name, "mean:\x01\xff", "mean:\xEF\xBF\xBF"},
                   {.name = "<b>&amp;", .unit = "</text>"});
  plot.append(std::vector<double>{0, 300, 320, 310, 312.345, std::nan(""), 301});
  const XmlElement steady = read_back(plot);
  EXPECT_TRUE(find_text(steady, name));
  EXPECT_TRUE(find_text(steady, "<b>&amp; (</text>)"));
  EXPECT_TRUE(find_text(steady, "312.345"));
  EXPECT_FALSE(find_text(steady, "Time (s)"));

  plot.append(std::vector<double>{1, 300, 320, 310, 313, 305, 301});
  const XmlElement moving = read_back(plot);
  EXPECT_EQ(curve(moving, name).size(), 2);
  EXPECT_EQ(curve(moving, "mean: ÿ").size(), 1);
}

}  // namespace
}  // namespace surfheat
