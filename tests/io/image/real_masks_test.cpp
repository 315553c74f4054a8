// Every real mask against facts.json, which SimpleITK and nibabel measured.

#include <fstream>
#include <nlohmann/json.hpp>

#include "mesh/mask/contents.hpp"
#include "mesh/mask/selection.hpp"
#include "tests/io/image/reading.hpp"

namespace surfheat::test {
namespace {

using nlohmann::json;

/// In mm. Headers hold single precision, whose rounding at 300 mm is 3e-5, and ITK straightens
/// directions that are off by as much.
constexpr double tolerance = 1e-4;

Vec3 vector_in(const json& list, int first = 0, int stride = 1) {
  return {list.at(first), list.at(first + stride), list.at(first + 2 * stride)};
}

ImageGrid grid_in(const json& facts) {
  ImageGrid grid{facts.at("size"), vector_in(facts.at("origin"))};
  for (int axis = 0; axis < 3; ++axis) {
    grid.axes[axis] =
        vector_in(facts.at("spacing"))[axis] * vector_in(facts.at("direction"), axis, 3);
  }
  return grid;
}

void expect_object(const Image& image, const Selection& selection, const json& facts) {
  Notices ignored;
  const Mask mask = select_voxels(image, selection, ignored);
  Vec3 index_sum;
  double count = 0;
  for (std::size_t i = 0; i < mask.inside.size(); ++i) {
    if (mask.inside[i] != 0) {
      const auto row = static_cast<int>(i / mask.grid.size[0]);
      const auto [k, j] = std::div(row, mask.grid.size[1]);
      index_sum += Vec3{static_cast<double>(i % mask.grid.size[0]), 1.0 * j, 1.0 * k};
      ++count;
    }
  }
  EXPECT_EQ(count, facts.at("voxels").get<double>());
  EXPECT_LT(norm(mask.grid.position(index_sum / count) - vector_in(facts.at("centroid"))),
            tolerance);
  const bool at_border =
      std::ranges::any_of(mask.at_image_border, [](auto faces) { return faces[0] || faces[1]; });
  EXPECT_EQ(at_border, facts.at("touches_border").get<bool>());
}

void expect_labels(const Image& image, const json& facts) {
  const ImageContents contents = describe_contents(image);
  EXPECT_EQ(contents.values.min, facts.at("value_range").at(0).get<double>());
  EXPECT_EQ(contents.values.max, facts.at("value_range").at(1).get<double>());
  EXPECT_EQ(contents.values.holds_labels, !facts.at("labels").is_null());
  const json by_label = facts.value("by_label", json::object());
  json labels;
  for (const LabelContents& entry : contents.labels) {
    if (entry.layer > 0) {
      expect_object(image, {{entry.name}}, facts.at("layer_1_nonzero"));
      continue;
    }
    labels.push_back(entry.label);
    if (const auto found = by_label.find(std::to_string(entry.label)); found != by_label.end()) {
      EXPECT_NEAR(entry.volume / found->at("volume_mm3").get<double>(), 1, 1e-6);
      EXPECT_EQ(entry.touches_border, found->at("touches_border").get<bool>());
      EXPECT_TRUE(image.segments.empty() || found->at("name") == entry.name) << entry.name;
      expect_object(image, {{image.layers.size() > 1 ? LabelChoice(entry.name) : entry.label}},
                    *found);
    }
  }
  EXPECT_EQ(labels.dump(), facts.at("labels").dump());
}

using RealMasks = Reading;

TEST_F(RealMasks, AgreeWithIndependentReaders) {
  SKIP_WITHOUT_REAL_DATA();
  const json masks = json::parse(std::ifstream(real_data("facts.json"))).at("masks");
  ASSERT_FALSE(masks.empty());
  for (const auto& [name, facts] : masks.items()) {
    SCOPED_TRACE(name);
    EXPECT_TRUE(is_image_file(real_data(name)));
    Image image = read(real_data(name));
    EXPECT_TRUE(same_grid(image.grid, grid_in(facts), tolerance));
    EXPECT_EQ(image.has_spacing, !name.ends_with(".tif"));
    EXPECT_EQ(image.unit == LengthUnit::mm, image.has_spacing);
    expect_labels(image, facts);
    if (facts.contains("at_or_above_threshold")) {
      const json& object = facts.at("at_or_above_threshold");
      expect_object(image, {{}, object.at("threshold").get<double>()}, object);
    } else {
      image.layers.resize(1);
      expect_object(image, {}, facts.at("nonzero"));
    }
  }
  EXPECT_EQ(notices.warnings, "");
}

TEST_F(RealMasks, AWrongCompressedSizeLosesNoVoxel) {
  SKIP_WITHOUT_REAL_DATA();
  EXPECT_TRUE(read(real_data("masks/frogtissue_wrong_size.mhd")).layers ==
              read(real_data("masks/frogtissue.mhd")).layers);
}

}  // namespace
}  // namespace surfheat::test
